"""What a report turned out to hold, and where: all that a checklist is filled from."""

from collections import defaultdict
from enum import Enum, auto


class Topic(Enum):
    SUMMARY = auto()
    SOURCES = auto()
    DATES = auto()
    ELIGIBILITY = auto()
    IDENTIFICATION = auto()
    PREPARATION = auto()
    REFERENCE = auto()
    REFERENCE_LABELS = auto()
    TESTS = auto()
    TIMING = auto()
    FLOW = auto()
    NUMBERS_ANALYSED = auto()
    EXCLUSIONS = auto()
    CHARACTERISTICS = auto()
    METHODS = auto()
    SOFTWARE = auto()
    CUTOFFS = auto()
    SUBGROUPS = auto()
    SAMPLE_SIZE = auto()
    RESULTS_BY_REFERENCE = auto()
    ESTIMATES = auto()
    CALIBRATION = auto()
    CLINICAL_UTILITY = auto()
    WARNINGS = auto()


class Evidence:
    def __init__(self) -> None:
        self._places: dict[Topic, list[str]] = defaultdict(list)
        self._gaps: dict[Topic, list[str]] = defaultdict(list)

    def found(self, place: str, *topics: Topic) -> None:
        for topic in topics:
            self._places[topic].append(place)

    def lacks(self, gap: str, *topics: Topic) -> None:
        """Note what keeps this report from covering a topic in full."""
        for topic in topics:
            self._gaps[topic].append(gap)

    def places(self, topic: Topic) -> list[str]:
        return list(dict.fromkeys(self._places[topic]))

    def gaps(self, topic: Topic) -> list[str]:
        return list(dict.fromkeys(self._gaps[topic]))
