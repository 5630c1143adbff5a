"""The demo study: its table, its markers, and a first few analyses."""

from contextlib import closing, suppress
from importlib.resources import files

from analyses.models import Marker, Purpose, ReferenceStandard, Study, User, writing
from analyses.services.analyses import Submission, submit_analyses
from analyses.services.definitions import define
from analyses.services.errors import Conflict, Forbidden
from analyses.services.groups import GroupDetails, create_group
from analyses.services.imports import Delivery, import_dataset
from analyses.services.studies import NewStudy, create_study
from analyses.services.users import ensure_user
from analyses.spool import Spool
from analyses.storage import Erased
from stats_engine import InputError

TABLE = files("rocservice.demo") / "wdbc.csv"
DESCRIPTION = (
    "Cell nuclei measured in fine-needle aspirates of 569 breast masses. Data: Wolberg,"
    " Mangasarian and Street, Breast Cancer Wisconsin (Diagnostic), UCI Machine Learning"
    " Repository, doi:10.24432/C5DW2B, under CC BY 4.0."
)
REFERENCE = {"name": "malignancy", "column": "diagnosis", "positive": "malignant"}
MARKERS = {"radius": "mean_radius", "texture": "mean_texture", "concavity": "mean_concavity"}
QUESTIONS = [
    Submission(
        {"method": "roc", "markers": list(MARKERS)},
        title="The three markers' ROC curves",
        purpose=Purpose.PLANNED,
    ),
    Submission(
        {"method": "compare", "markers": ["radius", "texture"]},
        title="Is the radius better than the texture?",
        purpose=Purpose.PLANNED,
    ),
    Submission({"method": "cutoff", "markers": ["radius"]}, title="A cutoff for the radius"),
    Submission(
        {"method": "likelihood_ratio", "markers": ["concavity"]},
        title="What one concavity reading means for a patient",
    ),
]
TITLES = [question.title for question in QUESTIONS]


def add_demo() -> Study:
    """Add the study and queue its analyses, unless they are there already."""
    user = ensure_user("demo")
    own_studies = Study.objects.visible_to(user).filter(created_by=user)
    study = own_studies.order_by("created_at").first() or _create_study(user)
    if not study.analyses.exclude(title="").exists():
        with suppress(InputError, Conflict, Erased, Forbidden):  # its user has changed it
            _ask_questions(user, study)
    return study


def _ask_questions(user: User, study: Study) -> None:
    shared = {"reference": REFERENCE["name"], "seed": 1}
    submissions = [
        question._replace(spec={**question.spec, **shared}, at=question.title)
        for question in QUESTIONS
    ]
    submit_analyses(actor=user, study=study, submissions=submissions)


@writing()
def _create_study(user: User) -> Study:
    group = create_group(actor=user, details=GroupDetails(name="Demo"))
    details = NewStudy(group=group.pk, name="Breast cancer (demo)", description=DESCRIPTION)
    study = create_study(actor=user, details=details)
    with closing(Spool()) as spool:
        spool.write(TABLE.read_bytes())
        spool.end_file(TABLE.name)
        import_dataset(actor=user, study=study, delivery=Delivery(spool))
    define(ReferenceStandard, actor=user, study=study, details=REFERENCE)
    for name, column in MARKERS.items():
        define(Marker, actor=user, study=study, details={"name": name, "column": column})
    return study
