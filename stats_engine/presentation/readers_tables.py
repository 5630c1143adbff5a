"""The findings of a reader study, as tables."""

from collections.abc import Iterator

from stats_engine.core.readers.options import InferenceOptions
from stats_engine.presentation import words
from stats_engine.presentation.model import Table
from stats_engine.presentation.pairs import pairs_table
from stats_engine.presentation.readers import AnyFindings

VERDICTS = {True: "yes", False: "no", None: "cannot tell"}
ONE_SIDED = {"greater": ", against a higher first", "less": ", against a lower first"}
UNADJUSTED = "Each p tests the same hypothesis as for the mean, and none is adjusted."
SOURCES = {
    "reader": "Readers",
    "modality_reader": "Modality × reader",
    "error": "Error",
    "cov1": "Cov1: same reader, other modality",
    "cov2": "Cov2: other reader, same modality",
    "cov3": "Cov3: other reader, other modality",
    "case": "Cases",
    "modality_case": "Modality × case",
    "reader_case": "Reader × case",
}


def findings_tables(found: AnyFindings, options: InferenceOptions, measure: str) -> list[Table]:
    """The main findings first."""
    tables = [_means(found, options, measure)]
    if found.pairs:
        tables.append(_pairs(found, options, measure))
    if found.n_readers > 1:
        tables.append(_readers(found, options, measure))
    if found.n_readers > 1 and found.pairs:
        tables.append(_reader_differences(found, options))
    if found.n_readers > 1 and found.components:
        tables.append(_components(found))
    return tables


def _means(found: AnyFindings, options: InferenceOptions, measure: str) -> Table:
    rows = [(each.name, each.measure, each.df) for each in found.modalities]
    if algorithm := found.standalone:
        rows = [(algorithm.name, algorithm.measure, None), ("The readers", *rows[0][1:])]
    return Table(
        title=f"Mean {measure} over readers" if found.n_readers > 1 else words.capitalised(measure),
        columns=[
            "Read by" if algorithm else "Modality",
            "Estimate",
            f"{words.percent(options.level)} CI",
            "df",
        ],
        rows=[
            [name, words.point(mean), words.interval(mean), words.number(df, 1)]
            for name, mean, df in rows
        ],
    )


def _pairs(found: AnyFindings, options: InferenceOptions, measure: str) -> Table:
    columns = {"df": [words.degrees_of_freedom(pair.test) for pair in found.pairs]}
    if options.margin:
        columns["Margin met"] = [VERDICTS[pair.margin_met] for pair in found.pairs]
    note = words.paragraph(*_pair_notes(found, options))
    return pairs_table(found.pairs, measure, options.level, note, columns)


def _pair_notes(found: AnyFindings, options: InferenceOptions) -> Iterator[str]:
    if options.margin:
        null = "the two differ" if options.hypothesis == "equivalence" else "the first is worse"
        yield f"Null hypothesis: {null} by {options.margin:g} or more."
        yield f"p is one-sided, so it is to be compared with {(1 - options.level) / 2:.4g}."
    else:
        yield f"Null hypothesis: no difference{ONE_SIDED.get(options.alternative, '')}."
    if (joint := found.global_test) and joint.df:
        yield (
            f"All modalities equal: {'F' if isinstance(joint.df, tuple) else 'χ²'} = "
            f"{words.number(joint.statistic, 2)} on {words.degrees_of_freedom(joint)} df, "
            f"{words.p_clause(joint.p_value)}."
        )


def _readers(found: AnyFindings, options: InferenceOptions, measure: str) -> Table:
    by_reader = zip(*(modality.readers for modality in found.modalities), strict=True)
    intervals = f"In brackets: {words.percent(options.level)} CI, for that reader on new cases."
    return Table(
        title=f"{words.capitalised(measure)} of each reader",
        columns=["Reader", *(modality.name for modality in found.modalities)],
        rows=[[row[0].name, *(words.with_interval(c.measure) for c in row)] for row in by_reader],
        note=intervals * (found.fixed != "cases"),
    )


def _reader_differences(found: AnyFindings, options: InferenceOptions) -> Table:
    return Table(
        title="Differences for each reader",
        columns=["Pair", "Reader", "Difference", f"{words.percent(options.level)} CI", "p"],
        rows=[
            [
                pair.title,
                each.name,
                words.point(each.difference),
                words.interval(each.difference),
                words.p_value(each.test.p_value if each.test else None),
            ]
            for pair in found.pairs
            for each in pair.readers
        ],
        note=UNADJUSTED * (found.fixed != "cases"),
    )


def _components(found: AnyFindings) -> Table:
    models = {"Obuchowski-Rockette": found.components, "DBM": found.dbm_components}
    known = {
        name: values
        for name, model in models.items()
        if model and (values := model.model_dump(exclude_none=True))
    }
    sources = [source for source in SOURCES if any(source in each for each in known.values())]
    columns = {
        name: [words.number(values.get(source), 6) for source in sources]
        for name, values in known.items()
    }
    note = (
        "Obuchowski and Rockette's error and covariances shrink with more cases; what varies "
        "between readers does not. A negative variance is one too small for these data to show."
    )
    labels = {"Source": [SOURCES[source] for source in sources]}
    return Table.of_columns("Variance components", labels | columns, note)
