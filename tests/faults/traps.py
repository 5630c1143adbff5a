"""Holding a real process at an exact moment, for as long as a test needs it there."""

from pathlib import Path

from benchmarks.processes import eventually


class Trap:
    """While its file exists, a process that comes by leaves its id beside it, and waits."""

    def __init__(self, file):
        self.file = file
        self._seen = set()
        file.touch()

    def catch(self):
        """The id of the next process to come by."""
        marks = eventually(lambda: {*self.file.parent.glob(f"{self.file.name}@*")} - self._seen)
        self._seen.add(mark := marks.pop())
        return int(mark.name.partition("@")[2])

    def let_go(self, pid):
        self.file.with_name(f"{self.file.name}@{pid}").unlink()

    def remove(self):
        self.file.unlink(missing_ok=True)


class Traps:
    def __init__(self, folder):
        self.folder = folder

    def settings(self, service):
        site = Path(__file__).with_name("site")
        return {"PYTHONPATH": str(site), "TRAPS": str(self.folder), "SERVICE": service}

    def in_shard(self, work, number, stage=0):
        """When the shard is computed, and not yet stored."""
        return self.set(f"shard-{stage}-{number}-{work.seed}")

    def at_end(self, work):
        """When the result is computed or gathered, and not yet stored."""
        return self.set(f"end-{work.seed}")

    def before_publishing(self, service):
        return self.set(f"publish-{service}")

    def set(self, name):
        return Trap(self.folder / name)

    def clear(self):
        for file in self.folder.iterdir():
            file.unlink(missing_ok=True)
