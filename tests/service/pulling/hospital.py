"""A hospital's records, a recipe for them, and a study that pulls them."""

from datetime import UTC

from analyses import tasks
from analyses.models import Pull
from tests.service.api import work
from tests.service.pulling.server import CLIENT_ID

RECIPE = {
    "format": "fhir",
    "timezone": "America/Chicago",
    "index": {"from": "Observation", "codes": ["tnt"]},
    "columns": [
        {"name": "tnt", "from": "Observation", "codes": ["tnt"], "hours": [0, 0]},
        {"name": "mi", "from": "Condition", "codes": ["I21"], "days": [0, 30], "pick": "exists"},
    ],
}


def records(n_patients=6):
    for n in range(n_patients):
        about = {"id": f"r{n}", "subject": {"reference": f"Patient/p{n}"}}
        yield {"resourceType": "Patient", "id": f"p{n}", "name": [{"family": "Quist"}]}
        yield about | {
            "resourceType": "Observation",
            "status": "final",
            "code": {"coding": [{"code": "tnt"}]},
            "effectiveDateTime": "2024-03-04T10:00:00Z",
            "valueQuantity": {"value": 10 + n},
        }
        if n % 2:
            code = {"coding": [{"code": "I21"}]}
            yield about | {"resourceType": "Condition", "code": code, "onsetDateTime": "2024-03-09"}


def details(base_url, /, **changes):
    given = {"base_url": base_url, "client_id": CLIENT_ID, "group_id": "chest-pain"}
    return given | {"recipe": RECIPE} | changes


class Puller:
    """A study's owner, and the workers, on a clock that moves only when they wait."""

    def __init__(self, owner, study, server, clock):
        self.owner, self.study, self.server, self.clock = owner, study, server, clock
        self.source = f"studies/{study}/source/"

    def put(self, **changes):
        return self.owner.call("PUT", self.source, details(self.server.base_url, **changes))

    def set_up(self, **changes):
        reply = self.put(**changes)
        assert reply.status_code == 200, reply.content
        self.server.jwks = reply.json()["jwks"]
        return reply.json()

    def start(self):
        self.id = self.owner.create(f"studies/{self.study}/pulls/")["id"]

    def read(self):
        return self.owner.read(f"pulls/{self.id}/")

    def step(self):
        """Returns the seconds until the next step, or None after the last."""
        self.clock.move_to(Pull.objects.get(pk=self.id).step_at.astimezone(UTC))
        began = Pull.objects.get(pk=self.id).step_at
        tasks.advance_pull(self.id)
        following = Pull.objects.get(pk=self.id).step_at
        return following and (following - began).total_seconds()

    def finish(self):
        for _ in range(400):
            if self.step() is None:
                return self.read()
            work()
        raise AssertionError("The pull does not end.")

    def pull(self):
        self.start()
        return self.finish()

    def versions(self):
        return self.owner.read(f"studies/{self.study}/datasets/")["results"]

    def dataset(self):
        return self.owner.read(f"datasets/{self.read()['dataset']}/")
