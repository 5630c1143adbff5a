from analyses.models import Analysis
from analyses.services.reports import superseded
from tests.service.monitors.watching import ROC, settle


def test_a_monitors_latest_result_supersedes_its_earlier_ones(watch):
    watch.create(ROC)
    for _ in range(2):
        watch.call("POST", "run/")
        settle()
    first, _ = (run["analysis"] for run in watch.runs)
    assert [str(each.pk) for each in Analysis.objects.filter(superseded())] == [first]
