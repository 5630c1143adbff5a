"""An order of the cases that owes nothing to their labels, which may be random pseudonyms."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.clusters import add_fingerprints
from stats_engine.core.draws import Key
from stats_engine.core.kernels import Floats
from stats_engine.data.readings_roles import Codes, Role, Roles


def cases_by_content(
    roles: Roles, lesion_id: Role, scores: Floats, weights: pd.Series | None
) -> Role:
    """Sums over cases then round alike. Those that tie hold the same, so either may come first."""
    codes = [roles.reader.codes, roles.modality.codes, lesion_id.codes]
    if weights is not None:
        codes.append(Role.read(weights).codes)
    of_case = _fingerprints([*codes, *_halves(scores)], roles.case.codes, roles.case.size)
    if roles.cluster is None:
        return roles.case.keeping(of_case.argsort().tolist())
    clusters = np.zeros(roles.case.size, np.intp)  # 0 is for none, which is refused later
    np.maximum.at(clusters, roles.case.codes, roles.cluster.codes + 1)
    of_cluster = _fingerprints([*_halves(of_case)], clusters, roles.cluster.size + 1)
    return roles.case.keeping(np.lexsort((of_case, clusters, of_cluster[clusters])).tolist())


def _halves(values: Floats | NDArray[np.uint64]) -> NDArray[np.uint32]:
    return values.view(np.uint32).reshape(-1, 2).T


def _fingerprints(
    columns: list[NDArray[np.integer]], owners: Codes, n_owners: int
) -> NDArray[np.uint64]:
    found, cells = np.zeros(n_owners, np.uint64), np.array(columns).astype(np.uint32)
    add_fingerprints(Key(0), cells, owners.astype(np.uint32), found)
    return found
