"""Who is a case, and who a control. With clusters, a row that has none is neither."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.clusters import Clusters
from stats_engine.data.columns import read_clusters, read_labels
from stats_engine.data.kinds import reference_of
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import in_label_order, label_key
from stats_engine.results import Classes
from stats_engine.spec import Reference, Spec, as_list

SELF_EXPLAINING = {"1": "0", "true": "false", "yes": "no"}
CASE, CONTROL, NEITHER = 1, 0, -1
MEANINGS = {  # of the positive labels, the negative ones and the rest
    "binary": ("the condition", "the controls", "excluded"),
    "survival": ("the event", "the censored", "competing events"),
}


@dataclass(frozen=True)
class Truth:
    classes: Classes
    case_rows: NDArray[np.intp]
    control_rows: NDArray[np.intp]
    clusters: Clusters | None = None


def read_truth(frame: pd.DataFrame, spec: Spec) -> Truth:
    reference = reference_of(spec, ["binary"])
    declared = [*as_list(reference.positive), *as_list(reference.negative)]
    labels = read_labels(frame[reference.column], declared)
    positive, negative = split_labels(reference, labels.spellings)
    roles = dict.fromkeys(positive, CASE) | dict.fromkeys(negative, CONTROL)
    by_row = labels.spread(roles, otherwise=NEITHER)
    classes = Classes(
        column=reference.column,
        positive=[labels.spellings[key] for key in positive],
        negative=[labels.spellings[key] for key in negative],
    )
    rows = (by_row == CASE).nonzero()[0], (by_row == CONTROL).nonzero()[0]
    if not isinstance(column := spec.columns.get("cluster"), str):
        return Truth(classes, *rows)
    codes = read_clusters(frame[column])
    cases, controls = (side[codes[side] >= 0] for side in rows)
    clusters = Clusters.of(codes[cases].astype(np.uint32), codes[controls].astype(np.uint32))
    return Truth(classes, cases, controls, clusters)


def split_labels(reference: Reference, found: dict[str, str]) -> tuple[list[str], list[str]]:
    """The keys of the positive labels, and of the negative ones."""

    def refusal(cause: str) -> InputError:
        labels = listed(in_label_order(list(found.values())))
        return InputError(f"{cause} Labels found in column {quoted(reference.column)}: {labels}.")

    def declared(role: str) -> list[str]:
        labels = as_list(getattr(reference, role))
        if absent := [label for label in labels if label_key(label) not in found]:
            raise refusal(f'The "{role}" label {listed(absent)} never occurs.')
        return list(dict.fromkeys(label_key(label) for label in labels))

    positive, negative = declared("positive"), declared("negative")
    condition, controls, others = MEANINGS[reference.kind]
    if not positive:
        obvious = [yes for yes, no in SELF_EXPLAINING.items() if found.keys() <= {yes, no}]
        if not obvious or obvious[0] in negative:
            also = f', and {controls} in "negative"' if len(found) > 2 and not negative else ""
            raise refusal(f'Name the label of {condition} in the reference\'s "positive"{also}.')
        positive = [key for key in obvious if key in found]
    if not negative and len(found) > 2:
        raise refusal(
            f'With more than two labels, name {controls} in the reference\'s "negative"; '
            f"rows with other labels are then {others}."
        )
    return positive, negative or [key for key in found if key not in positive]
