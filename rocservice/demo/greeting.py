"""What `serve --demo` prints: calls to try, and a link that signs in."""

import json
import shlex
import sys

from django.urls import reverse

from analyses.jobs.waiting import wait_for
from analyses.models import Study
from analyses.services.sign_in_links import issue_link
from analyses.services.users import issue_token
from rocservice.demo.study import TITLES

LONGEST_WAIT = 60  # seconds for each result; the first start compiles the kernels
QUESTION = {
    "method": "compare",
    "reference": "malignancy",
    "markers": ["radius", "texture"],
    "options": {"test": "bootstrap", "replicates": 10000},
}
PRINT_ONE_KEY = "import json, sys; d = json.load(sys.stdin); print(d.get(sys.argv[1], d))"


def invite_to(study: Study, monitored: Study | None, url: str) -> str:
    """Call it once the workers run, since it waits for the demo's own results."""
    for analysis in study.analyses.filter(finished_at=None, title__in=TITLES):
        wait_for(analysis, LONGEST_WAIT)
    user = study.created_by
    welcome = f"?welcome={monitored.pk if monitored else ''}"
    link = issue_link(user, then=reverse("study", args=[study.pk]) + welcome)
    return (
        f"{_things_to_try(f'{url}/api/v1', study, issue_token(user))}\n"
        f"Open the demo study in your browser. This link signs you in, once:\n\n  {url}{link}\n"
    )


def _things_to_try(api: str, study: Study, token: str) -> str:
    """Prose goes between the blocks, not in comments, which zsh would try to run."""
    return f"""
The demo study holds 569 breast masses, each benign or malignant. To try the API on it:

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

Or at {api}/ press Authorize and enter: Token {token}
"""
