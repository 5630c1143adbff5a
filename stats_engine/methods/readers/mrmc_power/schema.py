"""The options and the result of `mrmc_power`."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from stats_engine.core.readers.options import FigureOptions, Fixed
from stats_engine.core.readers.results import readings_tally
from stats_engine.effort import Effort, Size
from stats_engine.results import Classes, Entry, Output, Tally
from stats_engine.spec import as_list
from stats_engine.validation import Frozen

SMALLEST_EFFECT = 1e-6
USUAL_READERS, MOST_READERS = list(range(4, 13)), 10_000
NANOSECONDS_PER_DESIGN = 2e6

Variance = Annotated[float, Field(ge=-1, le=1)]
Cases = Annotated[int, Field(ge=2, le=10**9)]
Readers = Annotated[int, Field(ge=2, le=MOST_READERS)]


class GivenComponents(Frozen):
    """Obuchowski and Rockette's, as `mrmc` reports them."""

    modality_reader: Variance
    error: Annotated[float, Field(gt=0, le=1)]
    cov1: Variance
    cov2: Variance
    cov3: Variance
    n_total: Cases
    """The cases, with and without the condition, of the study that they come from."""

    @model_validator(mode="after")
    def _are_covariances(self) -> Self:
        for name in ("cov1", "cov2", "cov3"):
            if abs(getattr(self, name)) > self.error:
                raise ValueError(
                    f'"{name}" is a covariance, which cannot exceed the variance "error". If you '
                    'have a correlation, multiply it by "error".'
                )
        return self


class MrmcPowerOptions(FigureOptions):
    components: GivenComponents | None = None
    """In place of pilot data: `modality_reader`, `error`, `cov1`, `cov2`, `cov3` and `n_total`."""
    effect: Annotated[float, Field(gt=-1, lt=1)]
    """The true difference, first minus second. The pilot's own is never assumed."""
    n_readers: Annotated[
        list[Readers],
        Field(min_length=1, max_length=50),
        BeforeValidator(as_list, json_schema_input_type=Readers | list[Readers]),
    ] = USUAL_READERS
    """Each gives one design."""
    n_total: Cases | None = None
    """Cases with and without the condition. Given, their power is found; else they are."""
    power: Annotated[float, Field(gt=0, le=0.9999)] = 0.8
    """The goal: the study's chance of success."""
    alpha: Annotated[float, Field(ge=0.0001, lt=0.5)] = 0.05
    """The test's chance of a false finding."""
    fixed: Fixed = "none"
    """With `readers` or `cases`, the conclusion is to hold only for those of the study."""
    margin: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Test that the first modality is not worse by this much, one-sided at `alpha`."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.margin and self.distance < SMALLEST_EFFECT:
            raise ValueError(
                '"effect" must be above minus the "margin", or the first modality is not '
                "non-inferior."
            )
        if abs(self.distance) < SMALLEST_EFFECT:
            raise ValueError(
                '"effect" must not be 0: give the smallest difference that would matter. To show '
                'that the first modality is no worse, give a "margin".'
            )
        if self.power <= self.alpha and not self.n_total:
            raise ValueError('"power" must be above "alpha", which a test reaches by chance.')
        for name, field in FigureOptions.model_fields.items():
            if self.components and getattr(self, name) != field.default:
                raise ValueError(f'"{name}" is for pilot data, and has no effect on "components".')
        return self

    @property
    def distance(self) -> float:
        """From the null hypothesis to the truth."""
        return self.effect + (self.margin or 0)

    def effort(self, size: Size) -> Effort:
        """A sample is one reader of the pilot in one modality."""
        designs = NANOSECONDS_PER_DESIGN * len(self.n_readers) / max(size.n_samples, 1)
        return Effort(once=self.nanoseconds(size) + designs)


class Variances(Output):
    """As used: `modality_reader` is never below 0."""

    modality_reader: float
    error: float
    cov1: float
    cov2: float
    cov3: float
    n_total: int


class PowerCurve(Output):
    """What smaller and larger studies would achieve."""

    sizes: list[int]
    values: list[float]


class Design(Output):
    """Without a size that reaches the goal, only `n_readers` and `by_size` are known."""

    n_readers: int
    n_total: int | None = None
    n_cases: int | None = None
    """Those with the condition, at the pilot's share of them; null without pilot data."""
    power: float | None = None
    noncentrality: float | None = None
    df: float | None = None
    """Null with fixed readers."""
    by_size: PowerCurve


class Pilot(Output):
    reference: Classes
    modalities: list[str]
    n_readers: int
    difference: float
    """As observed, first minus second. It plays no part."""
    n_readings: int
    n_other_modalities: int
    """Rows of modalities that the option `modalities` does not name."""


class MrmcPowerResult(Output):
    components: Variances
    designs: list[Design]
    markers: list[Entry] | None
    """One, the pilot's rating, with counts of distinct cases. Null without data, as is `pilot`."""
    pilot: Pilot | None

    def tallies(self) -> list[Tally]:
        if not (self.pilot and self.markers):
            return []
        pilot = self.pilot
        counts = pilot.n_readers, pilot.n_readings, pilot.n_other_modalities
        return [readings_tally(self.markers[0], *counts)]
