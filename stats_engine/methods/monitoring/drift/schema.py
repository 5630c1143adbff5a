"""The options and the result of `drift`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from stats_engine.effort import Effort, Memory, Size
from stats_engine.labels import label_text
from stats_engine.options import Level, Options, one_cutoff
from stats_engine.results import BinaryResult, Classes, Entry, OpenEstimate, Output

State = Literal["ok", "watch", "alert", "provisional", "insufficient"]
Measure = Literal[
    "auc", "sensitivity", "specificity", "ppv", "positive_rate", "observed_expected", "slope"
]
MEASURES: dict[Measure, str] = {
    "auc": "AUC",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "PPV",
    "positive_rate": "share called positive",
    "observed_expected": "ratio of observed to expected cases",
    "slope": "calibration slope",
}
AT_CUTOFF: tuple[Measure, ...] = ("sensitivity", "specificity", "ppv", "positive_rate")
OF_CALIBRATION: tuple[Measure, ...] = ("observed_expected", "slope")
USUAL_MIN_EVENTS = 20


def _as_text(given: object) -> object:
    return label_text(given) if isinstance(given, str | int | float) else given


def _optional_cutoff(given: object) -> float | str | None:
    return None if given is None else one_cutoff(given)


PeriodLabel = Annotated[str, Field(min_length=1, max_length=100), BeforeValidator(_as_text)]


class DriftOptions(Options):
    baseline_until: PeriodLabel
    """Required. The last period of the baseline, such as `2024-03`."""
    mature_until: PeriodLabel | None = None
    """The last period whose outcomes are complete; by default the last. Later ones are shown,
    but not judged."""
    horizon: Annotated[int, Field(ge=1, le=1000)] = 24
    """The number of periods that share one budget of false alarms."""
    false_alarm: Annotated[float, Field(ge=0.001, le=0.2)] = 0.05
    """The chance of any false alert within the horizon, over all measures and groups."""
    margin: Annotated[float, Field(ge=0, lt=0.5)] = 0
    """The loss that is tolerated, in each measure's own units."""
    cutoff: Annotated[float | str | None, BeforeValidator(_optional_cutoff)] = None
    """The frozen cutoff, a value or a level. Adds the accuracy at it."""
    inclusive: bool = False
    """Call a value that equals a numeric cutoff positive."""
    risks: bool = False
    """The marker is a predicted risk, from 0 to 1. Adds its calibration."""
    min_events: Annotated[int, Field(ge=2, le=1_000_000)] = USUAL_MIN_EVENTS
    """A period with fewer cases, or fewer controls, is carried into the next."""
    level: Level = 0.95

    @property
    def measures(self) -> tuple[Measure, ...]:
        at_cutoff = () if self.cutoff is None else AT_CUTOFF
        return ("auc", *at_cutoff, *(OF_CALIBRATION if self.risks else ()))

    @property
    def uses_values(self) -> bool:
        return self.risks

    def effort(self, size: Size) -> Effort:
        n_measures = len(self.measures)
        per_row = 150 * self.risks + n_measures * (5 + 30 * size.clustered)
        held = 32 + 16 * n_measures * size.clustered
        return Effort(size.rows * per_row, figures=4 * n_measures, memory=Memory(held, 160))


class Calibration(Output):
    observed_expected: OpenEstimate
    slope: OpenEstimate


class Performance(Output):
    """The marker in one stretch of time. What cannot be estimated there has a null `estimate`."""

    n_cases: int
    n_controls: int
    n_unknown: int
    """Rows with a marker value, but neither a case nor a control."""
    n_excluded: int
    """Rows left out, for want of a usable truth, a marker value or a cluster."""
    n_clusters: int | None = Field(default=None, exclude_if=lambda n: n is None)
    """Among the cases and controls; absent where rows are independent."""
    auc: OpenEstimate
    sensitivity: OpenEstimate | None = None
    specificity: OpenEstimate | None = None
    ppv: OpenEstimate | None = None
    positive_rate: OpenEstimate | None = None
    """Of all rows with a marker value, since it needs no outcome."""
    calibration: Calibration | None = None

    @property
    def is_empty(self) -> bool:
        return not self.n_cases + self.n_controls + self.n_excluded

    def estimate_of(self, measure: Measure) -> OpenEstimate:
        """Of a measure that was asked for."""
        found: OpenEstimate = getattr(
            self.calibration if measure in OF_CALIBRATION else self, measure
        )
        return found


class Signal(Output):
    """A measure that moved for the worse. It holds no patient's value."""

    measure: Measure
    state: Literal["watch", "alert"]
    since: str
    """The period in which the change most likely began."""
    before: float
    """The measure over the baseline and the periods before `since`."""
    after: float
    """The measure from `since` to this period."""
    change: float
    """After minus before."""
    first_alert: str | None
    """The period in which this alert was first given: an earlier one while a fall persists."""


class Period(Performance):
    """Its counts and estimates are of its own rows."""

    period: str
    state: State
    reason: str
    signals: list[Signal]
    """Alerts first."""
    limits: dict[Measure, tuple[float | None, float | None]]
    """The values below and above which this period would start an alert, given those before it."""
    carried: list[str]
    """The insufficient periods that were judged together with this one."""
    pooled: Performance | None
    """Those periods and this one together; null if none was carried."""
    score_shift: float | None
    """The chance that a score of this period looks more abnormal than one of the baseline."""
    scores_shifted: bool
    budget: int
    """1 within the horizon, 2 within the next, and so on."""

    @property
    def is_judged(self) -> bool:
        return self.state not in ("provisional", "insufficient")

    @property
    def judged(self) -> Performance:
        """The rows on which its state rests."""
        return self.pooled or self


class Group(Output):
    name: str
    baseline: Performance
    periods: list[Period]
    """The same periods as everybody's."""


class Plan(Output):
    detectable_loss: float | None
    """The smallest loss of everybody's AUC that is caught with `power` `within` so many periods."""
    power: float
    within: int
    n_cases: int
    """In the typical period that this assumes, as is `n_controls`."""
    n_controls: int
    n_checks: int
    """The measures, directions and groups that share the budget."""


class DriftResult(Output):
    reference: Classes
    rule: str | None
    """Whom the cutoff calls positive."""
    plan: Plan
    baseline: Performance
    periods: list[Period]
    """Everybody's. A group's alert is in that group's periods alone."""
    groups: list[Group] | None
    n_ungrouped: int
    """Rows without a group. They count for everybody."""
    n_undated: int
    """Rows without a period, which are left out."""

    def pooled(self, name: str) -> BinaryResult[Entry]:
        """Clusters are not counted, since one may lie in several periods."""
        parts = [self.baseline, *self.periods]
        everybody = Entry(
            name=name,
            n_cases=sum(part.n_cases for part in parts),
            n_controls=sum(part.n_controls for part in parts),
            n_excluded=sum(part.n_excluded for part in parts) + self.n_undated,
        )
        return BinaryResult(
            reference=self.reference, markers=[everybody], groups=None, n_ungrouped=0
        )
