"""The files themselves, opened with readers other than their writers where there are any."""

import io
import json
import zipfile

import docx
import pypdf
import pytest
from PIL import Image
from typer.testing import CliRunner

from analyses.reports.documents import images, report
from rocservice.cli import app
from tests.reports.documents.reading import CLINIC, RECIPE, answer_on, document_of, table_of

MARKUP = '#read("/etc/hostname") *a* $x$ <w:p/> &amp; \\ ] @b'
IN_NO_FONT = "\U0010fffd"
TABLE = table_of()
ANSWER = answer_on(TABLE, markers=[{"column": "a", "name": f"<b>{IN_NO_FONT}"}]) | {
    "title": "Troponín ≥ 5 µg",
    "notes": f"{MARKUP}\nnull\x00bell\x07half\ud800end\uffff",
}
NOTES = [MARKUP, "null\ufffdbell\ufffdhalf\ufffdend\ufffd"]


@pytest.fixture(scope="module")
def word_file():
    return io.BytesIO(report([ANSWER], "docx", table=TABLE, recipe=RECIPE))


@pytest.fixture(scope="module")
def word(word_file):
    return docx.Document(word_file)


@pytest.fixture(scope="module")
def pdf():
    return pypdf.PdfReader(io.BytesIO(report([ANSWER], "pdf", table=TABLE, recipe=RECIPE)))


def styled(word, name):
    return [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == name]


def flowing(pdf):
    return " ".join(" ".join(page.extract_text() for page in pdf.pages).split())


def test_word_has_real_headings_captions_and_page_numbers(word):
    assert styled(word, "Title") == ["Troponín ≥ 5 µg"]
    assert styled(word, "Heading 1") == [
        "1. Summary of findings",
        "2. Data",
        "3. Participants",
        "4. Results",
        "Appendix A. STARD 2015 checklist",
    ]
    assert styled(word, "Caption")[1] == "Figure 2. ROC curve (analysis 1)"
    fields = [code.split()[1] for code in word.element.xpath("//w:instrText/text()")]
    assert (fields.count("Figure"), fields.count("Table")) == (2, len(word.tables))
    footer = word.sections[0].footer._element
    assert footer.xpath(".//w:instrText/text()") == [" PAGE ", " NUMPAGES "]


def test_word_tables_have_a_style_and_repeat_their_header(word):
    assert len(word.tables) == 5
    for table in word.tables:
        assert table.style.name == "Report Table"
        assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows][:2] == [
            True,
            False,
        ]
        assert sum(column.width.mm for column in table.columns) == pytest.approx(170, abs=0.2)


def test_word_figures_have_300_dpi_and_alternative_text(word):
    assert len(word.inline_shapes) == 2
    for shape in word.inline_shapes:
        [key] = shape._inline.xpath(".//a:blip/@r:embed")
        image = Image.open(io.BytesIO(word.part.related_parts[key].blob))
        assert image.width / shape.width.inches == pytest.approx(300, abs=1)
    flow, curve = (shape._inline.docPr.get("descr") for shape in word.inline_shapes)
    assert flow.startswith("Read from the file: 16 rows. Eligible: 11 participants.")
    assert curve.startswith("ROC curve. The analysis found:")


def test_word_keeps_nothing_of_its_template(word, word_file):
    properties = word.core_properties
    assert (properties.title, properties.author) == ("Troponín ≥ 5 µg", "")
    assert properties.created.year > 2013
    with zipfile.ZipFile(word_file) as archive:
        assert [name for name in archive.namelist() if b"python-docx" in archive.read(name)] == []


def test_text_stays_text_in_word(word):
    assert set(NOTES) <= set(styled(word, "Normal"))
    assert any("show as empty boxes" in note for note in styled(word, "Note"))


def test_text_stays_text_in_pdf(pdf):
    assert all(note in flowing(pdf) for note in NOTES)


def test_pdf_says_what_no_font_can_show(pdf):
    assert "Each is printed as its Unicode number" in flowing(pdf)
    assert "The AUC of <b>[U+10FFFD] is" in flowing(pdf)


def test_pdf_has_an_outline_page_numbers_and_vector_figures(pdf):
    assert pdf.metadata.title == "Troponín ≥ 5 µg"
    sections = [entry.title for entry in pdf.outline if not isinstance(entry, list)]
    assert sections[2:] == ["3. Participants", "4. Results", "Appendix A. STARD 2015 checklist"]
    assert f"Page 2 of {len(pdf.pages)}" in pdf.pages[1].extract_text()
    assert [image for page in pdf.pages for image in page.images] == []
    assert "Read from the file" in flowing(pdf)


def test_the_command_line_reports_data_and_saved_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clinic.csv").write_bytes(CLINIC)
    (tmp_path / "recipe.json").write_text(json.dumps(RECIPE))
    analyze = "analyze clinic.csv --recipe recipe.json -r truth -p ill --negative well -m a"
    ran = CliRunner().invoke(app, f"{analyze} --json --report one.docx")
    assert ran.exit_code == 0, ran.output
    assert any("age of at least 18" in p.text for p in docx.Document("one.docx").paragraphs)
    (tmp_path / "a.json").write_text(ran.stdout)
    ran = CliRunner().invoke(app, "export a.json a.json --report two.pdf --checklist tripod")
    assert ran.exit_code == 0, ran.output
    text = flowing(pypdf.PdfReader("two.pdf"))
    assert all(words in text for words in ("Analysis 2.", "TRIPOD+AI", "a criterion on age"))


def test_figures_are_drawn_again_only_if_they_differ_or_were_pushed_out(monkeypatch):
    drawn = []

    def draw(chart, *_, **__):
        drawn.append(chart)
        return b"four"

    monkeypatch.setattr(images, "draw", draw)
    monkeypatch.setattr(images, "MOST_KEPT_BYTES", 8)
    recent = images.Recent()
    a, b = (document_of([answer_on(TABLE, markers=[name])]).figures[1] for name in "ab")
    for figure, kind in [(a, "png"), (b, "png"), (a, "png"), (a, "pdf"), (a, "png"), (b, "png")]:
        recent.drawn(figure, kind)
    assert drawn == [a.chart, b.chart, a.chart, b.chart]


def test_no_copy_is_kept_of_a_flow_diagram_whose_data_may_be_erased(monkeypatch):
    drawn = []
    monkeypatch.setattr(images, "draw", lambda chart, *_, **__: drawn.append(chart.title) or b"")
    recent, document = images.Recent(), document_of([answer_on(TABLE)], TABLE, RECIPE)
    for figure in document.figures * 2:
        recent.drawn(figure, "png")
    assert drawn == ["Participant flow", "ROC curve", "Participant flow"]
