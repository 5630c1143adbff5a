"""An example study on real, openly licensed data. SOURCE.md has the credit and the licence."""

import json
import shlex
import sys
from contextlib import closing
from importlib.resources import files

from analyses.models import Marker, ReferenceStandard, Study, User, writing
from analyses.services.definitions import define
from analyses.services.groups import GroupDetails, create_group
from analyses.services.imports import Delivery, import_dataset
from analyses.services.studies import NewStudy, create_study
from analyses.services.users import ensure_user, issue_token
from analyses.spool import Spool

TABLE = files(__name__) / "wdbc.csv"
DESCRIPTION = (
    "Cell nuclei measured in fine-needle aspirates of 569 breast masses. Data: Wolberg,"
    " Mangasarian and Street, Breast Cancer Wisconsin (Diagnostic), UCI Machine Learning"
    " Repository, doi:10.24432/C5DW2B, under CC BY 4.0."
)
REFERENCE = {"name": "malignancy", "column": "diagnosis", "positive": "malignant"}
MARKERS = {"radius": "mean_radius", "texture": "mean_texture", "concavity": "mean_concavity"}
QUESTION = {
    "method": "compare",
    "reference": "malignancy",
    "markers": ["radius", "texture"],
    "options": {"test": "bootstrap", "replicates": 10000},
}
PRINT_ONE_KEY = "import json, sys; d = json.load(sys.stdin); print(d.get(sys.argv[1], d))"


def add_demo(url: str) -> str:
    """Add the study unless it is there already, and return commands to try on it."""
    user = ensure_user("demo")
    own_studies = Study.objects.visible_to(user).filter(created_by=user)
    study = own_studies.order_by("created_at").first() or _create_study(user)
    return _things_to_try(f"{url}/api/v1", study, issue_token(user))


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


def _things_to_try(api: str, study: Study, token: str) -> str:
    """Prose goes between the blocks, not in comments, which zsh would try to run."""
    return f"""
The demo study holds 569 breast masses, each benign or malignant. In another terminal:

    API={api}
    STUDY={study.pk}
    call() {{ curl -sS -H "Authorization: Token {token}" "$@"; }}
    pick() {{ {shlex.quote(sys.executable)} -c '{PRINT_ONE_KEY}' "$1"; }}

Does the radius of the nuclei tell them apart better than their texture?

    ID=$(call "$API/studies/$STUDY/analyses/?wait=60" -H "Content-Type: application/json" \\
      -d '{json.dumps(QUESTION)}' | pick id)
    call "$API/analyses/$ID/presentation/?wait=60" | pick headline

See what was recorded, then run it again from that record:

    call "$API/analyses/$ID/" | pick provenance
    call -X POST "$API/analyses/$ID/reproduce/?wait=60" | pick reproduces

Or in the browser, press Authorize and enter: Token {token}"""
