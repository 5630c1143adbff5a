"""The chart of `fuzzy`."""

from stats_engine.methods.standards.fuzzy.schema import FuzzyResult
from stats_engine.presentation import charts, words
from stats_engine.presentation.curve_charts import curves_chart
from stats_engine.presentation.model import Chart


def fuzzy_chart(result: FuzzyResult, level: float) -> Chart:
    shown, notes = charts.first_few(result.markers, charts.MOST_SERIES - 1, "markers")
    ceiling = words.number(shown[0].ceiling_auc)
    curves = [(entry.name, words.with_interval(entry.auc), entry.curve) for entry in shown]
    curves.append((f"Ceiling ({result.reference.column} itself)", ceiling, result.ceiling_curve))
    legend = f"AUC ({words.percent(level)} CI); {shown[0].n_total:,} subjects"
    notes.insert(0, "No marker's curve can pass the ceiling")
    return curves_chart("Fuzzy ROC curves", curves, legend, notes)
