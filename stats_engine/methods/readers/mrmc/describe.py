"""`mrmc` in words, tables and charts."""

from collections.abc import Iterator

from stats_engine.core.fits.jackknife import MOST_REFITTED_CATEGORIES
from stats_engine.methods.readers.mrmc.plots import curve_charts
from stats_engine.methods.readers.mrmc.schema import MrmcOptions, MrmcResult
from stats_engine.presentation import aucs, readers, words
from stats_engine.presentation.model import Presentation
from stats_engine.presentation.readers_charts import forest_charts
from stats_engine.presentation.readers_tables import findings_tables
from stats_engine.spec import Spec

MEASURES = {"auc": "AUC", "binormal_auc": "binormal AUC"}
FIGURES = {
    "auc": "the area under the empirical ROC curve (AUC), with ties counting half",
    "binormal_auc": "the area under a binormal ROC curve fitted by maximum likelihood",
}
COVARIANCES = {
    "jackknife": "the jackknife",
    "delong": "the method of DeLong et al. (1988)",
    "unbiased": "the unbiased method of Gallas (2006)",
}


def describe(result: MrmcResult, options: MrmcOptions, spec: Spec) -> Presentation:
    measure = MEASURES.get(options.measure, options.measure)
    # There a cluster makes rows of subjects; here a row is never a subject.
    truth = aucs.truth_sentences(result.reference, spec.model_copy(update={"columns": {}}))
    return Presentation(
        headline=readers.headline(result, options, measure),
        tables=findings_tables(result, options, measure),
        charts=[
            *curve_charts(result, options.level, measure),
            *forest_charts(result, options, measure),
        ],
        methods=words.paragraph(
            *truth,
            *readers.design_sentences(result, spec),
            *_figure_sentences(result, options),
            *readers.inference_sentences(result, options),
            "With the jackknife, this is equivalent to the method of Dorfman, Berbaum and Metz "
            "(1992) as revised by Hillis et al. (2008)."
            if result.dbm_components and result.dbm_components.error is not None
            else None,
        ),
    )


def _figure_sentences(result: MrmcResult, options: MrmcOptions) -> Iterator[str]:
    if n_excluded := result.markers[0].n_excluded:
        yield (
            "Rows without a usable reference, rating or label were excluded "
            f"({n_excluded:,} of {n_excluded + result.n_readings:,})."
        )
    figure = FIGURES.get(options.measure, f"the {options.measure} of the rule {result.rule}")
    yield f"Each reader's figure was {figure}."
    if result.fixed != "cases":
        yield f"The figures' covariances were estimated by {COVARIANCES[options.covariance]}."
        curves = [reader.curve for modality in result.modalities for reader in modality.readers]
        many = any(curve and curve.n_points > MOST_REFITTED_CATEGORIES for curve in curves)
        if many and options.measure == "binormal_auc":
            yield f"Beyond {MOST_REFITTED_CATEGORIES} categories it was taken to first order."
