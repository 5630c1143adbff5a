"""`mrmc_power` in words and tables."""

from collections.abc import Iterator

from stats_engine.labels import label_text
from stats_engine.methods.readers.mrmc_power.designs import FEWEST_CASES, MOST_CASES
from stats_engine.methods.readers.mrmc_power.plots import power_chart
from stats_engine.methods.readers.mrmc_power.schema import Design, MrmcPowerOptions, MrmcPowerResult
from stats_engine.presentation import words
from stats_engine.presentation.model import Presentation, Table
from stats_engine.presentation.readers import COVARIANCES, EFFECTS, MEASURES
from stats_engine.presentation.readers_tables import SOURCES
from stats_engine.spec import Spec


def describe(result: MrmcPowerResult, options: MrmcPowerOptions, spec: Spec) -> Presentation:
    finding = _finding(result, options)
    return Presentation(
        headline=finding,
        tables=[_designs(result, options), _components(result)],
        charts=[power_chart(result, options, _source(result, spec))],
        methods=words.paragraph(*_method_sentences(result, options, spec), finding),
    )


def _finding(result: MrmcPowerResult, options: MrmcPowerOptions) -> str:
    """Of the designs that have a size, those with the fewest and the most readers."""
    first, second = (
        result.pilot.modalities if result.pilot else ("the first modality", "the second")
    )
    claim = f"{first} differs from {second} (two-sided α = {options.alpha:g})"
    if options.margin:
        claim = (
            f"{first} is non-inferior to {second}, with a margin of {options.margin:g} "
            f"(one-sided α = {options.alpha:g})"
        )
    within = f" in {MEASURES.get(options.measure, options.measure)}" if result.pilot else ""
    start = f"If the true difference{within} is {options.effect:g}".replace("-0", "−0")
    sized = sorted((d for d in result.designs if d.n_total), key=lambda design: design.n_readers)
    ends, goal = sized[:1] + sized[1:][-1:], words.percent(options.power)
    if options.n_total:
        powers = [f"{words.rounded_percent(d.power)} with {d.n_readers:,} readers" for d in ends]
        return (
            f"{start}, a study of {options.n_total:,} cases has a power of about "
            f"{words.series(powers)} to show that {claim}."
        )
    if not ends:
        return (
            f"{start}, no study of up to {MOST_CASES:,} cases with these numbers of readers has a "
            f"power of {goal} to show that {claim}."
        )
    sizes = ", or ".join(f"{d.n_readers:,} readers and {d.n_total:,} cases" for d in ends)
    return f"{start}, a power of {goal} to show that {claim} takes {sizes}."


def _designs(result: MrmcPowerResult, options: MrmcPowerOptions) -> Table:
    designs: list[Design] = result.designs
    columns = {
        "Readers": [f"{d.n_readers:,}" for d in designs],
        "Cases": [f"{d.n_total:,}" if d.n_total else "not reached" for d in designs],
    }
    if result.pilot:
        columns["With the condition"] = [_count(d.n_cases) for d in designs]
    columns["Readings"] = [_count(2 * d.n_readers * (d.n_total or 0)) for d in designs]
    columns["Power"] = [words.rounded_percent(d.power) for d in designs]
    if options.fixed != "readers":
        columns["df"] = [words.number(d.df, 1) for d in designs]
    note = (
        "Every reader reads every case in both modalities. Cases are those with and without the "
        "condition, in the same proportion as in the earlier study."
    )
    return Table.of_columns("Study size", columns, note)


def _count(n: int | None) -> str:
    return f"{n:,}" if n else words.MISSING


def _components(result: MrmcPowerResult) -> Table:
    values = result.components.model_dump(exclude={"n_total"})
    return Table(
        title="Variance components used",
        columns=["Source", "Value"],
        rows=[[SOURCES[source], words.number(value, 6)] for source, value in values.items()],
        note=f"From a study of {result.components.n_total:,} cases. They are estimates, and the "
        "first is rough unless that study had many readers: try a larger one too.",
    )


def _source(result: MrmcPowerResult, spec: Spec) -> str:
    if not result.pilot:
        return f"a study of {result.components.n_total:,} cases"
    return f"a pilot study of {spec.markers[0].name}"


def _method_sentences(
    result: MrmcPowerResult, options: MrmcPowerOptions, spec: Spec
) -> Iterator[str]:
    yield (
        "Power was calculated after Hillis, Obuchowski and Berbaum (2011), for a study in which "
        f"every reader reads every case in two modalities, with {EFFECTS[options.fixed]}."
    )
    source = f"Variance components were taken from {_source(result, spec)}"
    if result.pilot and result.markers:
        [entry], clusters = result.markers, result.markers[0].n_clusters
        yield (
            f"{source} ({result.pilot.n_readers:,} readers; {entry.n_cases:,} cases with the "
            f"condition and {entry.n_controls:,} without"
            + (f", in {clusters:,} clusters" if clusters else "")
            + f"), with covariances from {COVARIANCES[options.covariance]}."
        )
        if options.cutoff is not None:
            yield f"Ratings were made positive or negative at {label_text(options.cutoff)}."
        yield (
            f"Its own difference ({words.number(result.pilot.difference)}) was not used. The new "
            "study was taken to have the same share with the condition"
            + (", and clusters of the same sizes." if clusters else ".")
        )
    else:
        given = [f"{name} {value:g}" for name, value in vars(result.components).items()][:-1]
        yield f"{source} ({', '.join(given).replace('modality_reader', 'modality × reader')})."
    if not result.components.modality_reader:
        yield "The modality × reader variance was taken to be 0."
    if not options.n_total:
        yield (
            f"For each number of readers, the fewest cases from {FEWEST_CASES} to {MOST_CASES:,} "
            "that reached the power were found."
        )
