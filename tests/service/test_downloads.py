import io
import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from analyses.models import AuditEntry
from analyses.services import downloads
from analyses.services.turns import Turns
from rocservice.cli import app
from stats_engine.example import REFERENCE
from tests.reports.answers import FRAME, rows_of, sheets_of
from tests.service.api import refusal, work


@pytest.fixture
def path(owner, study):
    owner.send(study, FRAME.to_csv(index=False).encode())
    spec = {"method": "roc", "reference": REFERENCE, "markers": ["rival"]}
    analysis = owner.create(f"studies/{study}/analyses/", spec | {"options": {"max_points": 10}})[
        "id"
    ]
    work()
    return f"analyses/{analysis}/"


def downloaded():
    entries = AuditEntry.objects.filter(action__endswith=".downloaded").order_by("created_at")
    return [(entry.created_by.username, entry.action, entry.details) for entry in entries]


def test_a_viewer_downloads_attachments_and_each_is_on_the_trail(cast, path):
    analysis = path.split("/")[1]
    svg = cast.viewer.call("GET", f"{path}figure/?format=svg", Accept="image/svg+xml")
    name = f"{analysis[:8]}-figure-1-roc-curve.svg"
    assert svg["Content-Disposition"] == f'attachment; filename="{name}"'
    assert (svg["Content-Type"], svg["Cache-Control"]) == ("image/svg+xml", "private, no-store")
    assert f">Analysis {analysis}</text>" in svg.text
    facts = dict(sheets_of(cast.viewer.call("GET", f"{path}tables/").content)["Provenance"])
    assert (facts["Analysis"], facts["Run by"]) == (analysis, "owner")
    assert downloaded() == [
        ("viewer", "figure.downloaded", {"number": 1, "format": "svg"}),
        ("viewer", "table.downloaded", {"number": "all", "format": "xlsx"}),
    ]


def test_the_command_line_draws_the_same_figure_from_the_reply(owner, path, tmp_path):
    reply = json.dumps(owner.read(path))
    CliRunner().invoke(app, ["export", "-", "--figures", str(tmp_path), "--format", "png"], reply)
    [saved] = tmp_path.glob("*.png")
    assert saved.read_bytes() == owner.call("GET", f"{path}figure/?format=png").content


def test_whole_curves_need_the_data_and_have_a_limit(owner, path, monkeypatch):
    whole, drawn = f"{path}figure/?format=csv", f"{path}figure/?format=csv&thinned=true"
    assert (
        len(pd.read_csv(io.BytesIO(owner.call("GET", whole).content)))
        == FRAME["rival"].nunique() + 1
    )
    with monkeypatch.context() as patch:
        patch.setattr(downloads, "MOST_COORDINATE_BYTES", 100)
        assert "thinned" in refusal(owner.call("GET", whole), 400)
    assert (
        owner.call(
            "POST", f"datasets/{owner.read(path)['dataset']}/erase/", {"results": "keep"}
        ).status_code
        == 200
    )
    assert "erased" in refusal(owner.call("GET", whole), 409)
    assert len(rows_of(owner.call("GET", drawn).content)) <= 11


def test_a_refusal_says_why_and_is_not_on_the_trail(owner, path, submit, monkeypatch):
    for query, cause in {
        "figure/?number=2": "this result has 1",
        "figure/?format=eps": "tiff",
        "figure/?dpi=100000": "1200",
        "figure/?widht=double": '"width"',
        "tables/?format=csv": "one table",
    }.items():
        assert cause in refusal(owner.call("GET", path + query), 400)
    assert "queued" in refusal(owner.call("GET", f"analyses/{submit()}/figure/"), 409)
    monkeypatch.setattr(downloads, "DRAWINGS", Turns(0, "drawing as many figures"))
    monkeypatch.setattr("analyses.services.turns.LONGEST_WAIT", 0)
    assert "drawing" in refusal(owner.call("GET", f"{path}figure/"), 429)
    assert not downloaded()


def test_files_that_a_child_process_reads_are_still_read_after_a_drawing(owner, study, path):
    assert owner.call("GET", f"{path}figure/?format=png").status_code == 200
    for name, write in (("a.xlsx", FRAME[:50].to_excel), ("a.parquet", FRAME[:60].to_parquet)):
        write(content := io.BytesIO(), index=False)
        assert owner.send(study, content.getvalue(), name=name)["rows"] in (50, 60)
