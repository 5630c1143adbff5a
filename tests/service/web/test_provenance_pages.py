from analyses.models import Analysis, Dataset
from tests.service.api import work
from tests.service.test_provenance import CORRECTED


def test_an_analyst_reruns_and_a_viewer_sees_old_beside_new(visit, owner, study, submit):
    old, lost = submit(title="<b>Main</b>"), submit(markers=["gcs"])
    work()
    address = f"/datasets/{owner.send(study, CORRECTED)['id']}/"
    analyst, viewer = visit("analyst"), visit("viewer")
    assert "Rerun analyses" in analyst.get(address).text
    assert analyst.get(f"{address}rerun/").text.count(" checked") == 2
    assert "Tick at least one" in analyst.post(f"{address}rerun/").text
    page = analyst.post(f"{address}rerun/", {"analyses": [old, lost]}, follow=True).text
    assert "1 analysis is still running" in page
    work()

    assert viewer.get(f"{address}changes/progress/")["HX-Refresh"] == "true"
    page = viewer.get(f"{address}changes/").text
    for words in ("&lt;b&gt;Main", "0.81", "0.93", "Could not be rerun", "of the tables changed"):
        assert words in page
    assert "Rerun analyses" not in page
    assert "1 cell changed in 1 row" in viewer.get(f"{address}changes/table/").text
    new = Analysis.objects.get(rerun__old=old)
    assert "See old beside new" in viewer.get(new.get_absolute_url()).text
    assert "Rerun on" in viewer.get(f"/analyses/{old}/").text
    report = viewer.get(f"/studies/{study}/report/").text
    assert (f'value="{old}">' in report, report.count("Superseded")) == (True, 1)


def test_an_auditor_finds_an_analysis_and_is_offered_no_rows(visit, study, submit):
    pk, viewer = submit(), visit("viewer")
    work()
    page = viewer.get("/find/", {"id": f"Analysis {pk}"}, follow=True).text
    assert ("Without the rows" in page, "With the whole table" in page) == (True, False)
    assert viewer.get(f"/analyses/{pk}/archive/?table=all").status_code == 403
    assert viewer.get(f"/analyses/{pk}/archive/?table=none").streaming
    assert pk in viewer.get(f"/studies/{study}/analyses/", {"search": pk[:8]}).text
    assert "None of your studies" in visit("outsider").get("/find/", {"id": pk}).text


def test_every_page_says_what_was_erased(visit, owner, study, dataset, submit):
    old, client, address = submit(), visit("owner"), f"/datasets/{dataset['id']}/"
    work()
    second = owner.send(study, CORRECTED)["id"]
    owner.call("POST", f"datasets/{second}/reruns/"), work()
    assert "Version 2, which may hold" in client.get(f"{address}erase/").text
    assert "Choose one of the two" in client.post(f"{address}erase/").text
    assert not Dataset.objects.exclude(erased_at=None)

    page = client.post(f"{address}erase/", {"results": "keep"}, follow=True).text
    assert ("1 analysis of them remains" in page, "Erase what remains" in page) == (True, True)
    page = client.post(f"{address}erase/", {"results": "erase"}, follow=True).text
    assert "No result of them remains" in page
    for path, words in {
        f"/analyses/{old}/": "The result was erased",
        f"/analyses/{old}/again/": "Ask the question anew",
        f"/studies/{study}/analyses/?status=erased": old,
        f"/datasets/{second}/changes/": "was erased with its data",
        f"/datasets/{second}/changes/table/": "were erased",
    }.items():
        assert words in client.get(path).text, path
    assert client.get(f"/studies/{study}/report/").status_code == 200
    assert owner.call("GET", f"studies/{study}/report/").status_code == 200
