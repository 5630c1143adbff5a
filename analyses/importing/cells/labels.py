"""One spelling for labels that differ only in letter case or spacing."""

import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import Cells


def unify_spellings(cells: Cells) -> tuple[Cells, int]:
    """The column with each label in its commonest spelling, and how many cells that changed.

    A draw goes to the spelling that sorts first, so that the order of the rows plays no part.
    """
    spellings, counts = pc.value_counts(cells.drop_null()).flatten()
    labels = pc.utf8_lower(pc.utf8_normalize(spellings, "NFC"))
    labels = pc.replace_substring_regex(labels, r"[\s\p{Zs}]+", " ")
    if len(pc.unique(labels)) == len(spellings):
        return cells, 0
    ranked = pa.table({"spelling": spellings, "count": counts, "label": labels}).sort_by(
        [("count", "descending"), ("spelling", "ascending")]
    )
    # index_in gives the first occurrence of a label, which is now its preferred spelling.
    preferred = ranked["spelling"].take(pc.index_in(labels, value_set=ranked["label"]))
    unified = preferred.take(pc.index_in(cells, value_set=spellings))
    return unified, pc.sum(pc.not_equal(unified, cells)).as_py()
