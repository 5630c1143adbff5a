"""One table of the truth and of marks, as each reader's marks in each modality."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from stats_engine.core.kernels import Floats
from stats_engine.core.readers.inference import refuse_unanswerable
from stats_engine.data.base import Data
from stats_engine.data.cautions import FEW_CLUSTERS, MANY_EXCLUDED, few_clusters, many_excluded
from stats_engine.data.columns import count_distinct, read_scores
from stats_engine.data.readings import cell_title
from stats_engine.data.readings_order import cases_by_content
from stats_engine.data.readings_roles import ROLES, Codes, Mask, Role, Roles, chosen_modalities
from stats_engine.data.samples import BinaryData
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.methods.readers.froc.schema import FrocOptions
from stats_engine.methods.readers.froc.truth import Lesions, Listing, read_lesions
from stats_engine.options import Options
from stats_engine.results import Caution, Entry
from stats_engine.spec import Marker, Spec

MAX_READINGS = 20_000_000  # cells times cases and lesions, which a short table can imply
EMPTY_LESION = 'Leave "lesion" empty on the rows of false positives and of cases without lesions.'
STAND_INS = {"0", "-1", "-", "–", "fp", "nl", "no", "none", "false", "normal", "false positive"}


class Marks(NamedTuple):
    """Those of one reader in one modality."""

    cases: Codes
    lesions: Codes
    """-1 for a false positive."""
    scores: Floats


@dataclass(frozen=True)
class MarkedData(Data):
    roles: ClassVar[tuple[str, ...]] = (*ROLES, "lesion", "weight")
    repeating_roles: ClassVar[tuple[str, ...]] = ("case",)

    marker: Marker
    truth: Lesions
    modalities: list[str]
    readers: list[str]
    cells: list[Marks]
    """Every reader in the first modality, then in the second, and so on."""
    n_truth_rows: int
    n_excluded: int
    """Rows without a case."""
    n_other_modalities: int
    """Marks in modalities that the option `modalities` does not name."""
    stand_ins: list[str]
    """Ids of lesions that other programs write for no lesion."""
    has_reader_column: bool

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: FrocOptions) -> Self:
        roles, (lesion, weight) = Roles.read(frame, spec), _own_columns(spec)
        marker, has_case = BinaryData.as_read(spec.markers[0]), roles.case.codes >= 0
        roles, scores = roles.on(has_case), read_scores(frame[marker.column], marker)[has_case]
        lesion_id = Role.read(frame[lesion]).on(has_case)
        weights = frame[weight][has_case] if weight else None
        weighting = [] if weights is None else [Role.read(weights).codes]
        roles = cases_by_content(roles, lesion_id.codes, scores, *weighting)
        listing = Listing.of(roles.case, lesion_id)
        truth = read_lesions(listing, roles, weights)
        _refuse_too_few(truth, options)
        is_mark = ~np.isnan(scores)
        _refuse_orphans(is_mark, roles, listing)
        chosen = replace(roles, modality=chosen_modalities(roles.modality, options.modalities))
        elsewhere = (roles.modality.codes >= 0) & (chosen.modality.codes < 0)
        chosen = replace(chosen, reader=_readers_on(~elsewhere, chosen.reader))
        used = is_mark & ~elsewhere
        if not used.any():
            raise InputError(f"No row has a case and a rating in {quoted(marker.column)}.")
        _refuse_oversized(chosen, truth)
        refuse_unanswerable(chosen.modality.names, chosen.reader.names, options)
        return cls(
            marker=marker,
            truth=truth,
            modalities=chosen.modality.names,
            readers=chosen.reader.names,
            cells=_by_cell(Marks(roles.case.codes, listing.lesions, scores), used, chosen),
            n_truth_rows=int(np.count_nonzero(~is_mark)),
            n_excluded=len(frame) - scores.size,
            n_other_modalities=int(np.count_nonzero(is_mark & elsewhere)),
            stand_ins=[name for name in lesion_id.names if name.casefold() in STAND_INS],
            has_reader_column=bool(spec.columns.get("reader")),
        )

    @property
    def titles(self) -> list[str]:
        """How a message names each cell."""
        n = len(self.modalities)
        return [cell_title(reader, of, n) for of in self.modalities for reader in self.readers]

    @property
    def is_clustered(self) -> bool:
        return self.truth.n_units < self.truth.n_total

    def entry(self) -> Entry:
        n_cases = int(np.count_nonzero(self.truth.has_lesion))
        return Entry(
            name=self.marker.name,
            n_cases=n_cases,
            n_controls=self.truth.n_total - n_cases,
            n_excluded=self.n_excluded,
            n_clusters=self.truth.n_units if self.is_clustered else None,
        )

    @property
    def sizes(self) -> list[int]:
        return [cell.scores.size for cell in self.cells]

    def measure(self) -> list[Size]:
        """A cell costs something for every case and lesion, marked or not."""
        return [
            Size(
                rows=cell.scores.size + self.truth.n_total + self.truth.n_lesions,
                distinct=count_distinct(cell.scores) if cell.scores.size else 0,
                n_samples=len(self.cells),
                grouped=True,
            )
            for cell in self.cells
        ]

    def cautions(self, options: Options) -> list[Caution]:
        found, n_rows = [], self.n_excluded + self.n_truth_rows + sum(self.sizes)
        if self.n_excluded > MANY_EXCLUDED * n_rows:
            found.append(many_excluded(self.n_excluded, n_rows, "for want of a case"))
        if self.is_clustered and any(0 < n < FEW_CLUSTERS for n in self.truth.n_independent):
            found.append(few_clusters(quoted(self.marker.name), *self.truth.n_independent))
        if self.stand_ins:
            message = (
                f"{listed(self.stand_ins)} was taken for the id of a lesion like any other. If it "
                f"stands for no lesion, the result is wrong. {EMPTY_LESION}"
            )
            found.append(Caution(code="doubtful_lesion", message=message))
        if not self.n_truth_rows:
            message = (
                "Every row is a mark, so a lesion or a case that nobody marked is unknown. If "
                "there are any, the result is wrong: add a row without a rating for each."
            )
            found.append(Caution(code="marks_only", message=message))
        return found


def _own_columns(spec: Spec) -> tuple[str, str | None]:
    lesion, weight = spec.columns.get("lesion"), spec.columns.get("weight")
    if spec.reference:
        raise InputError(
            f'Method {quoted(spec.method)} takes no "reference": a case has the condition if any '
            'of its rows names a "lesion".'
        )
    if lesion is None:
        raise InputError(
            f'Method {quoted(spec.method)} needs "columns.lesion": the column that says which '
            "lesion a row is about, and is empty for a false positive."
        )
    if isinstance(lesion, list) or isinstance(weight, list):
        raise InputError('columns: "lesion" and "weight" each take one column.')
    return lesion, weight


def _refuse_too_few(truth: Lesions, options: FrocOptions) -> None:
    with_case, with_control = truth.n_independent
    counted = '"cluster"(s) with ' * (truth.n_units < truth.n_total)
    if with_case < 2:
        raise InputError(
            f"There are {with_case} {counted}case(s) with lesions, but at least 2 are needed. "
            'Give each lesion a row with its "case" and its id in "lesion".'
        )
    if with_control < 2 and options.measure != "wafroc1":
        raise InputError(
            f"There are {with_control} {counted}control(s), cases without lesions, but at least 2 "
            'controls are needed. With few or none, use the "measure" "wafroc1". Otherwise list '
            f"every case, marked or not. {EMPTY_LESION}"
        )


def _refuse_orphans(is_mark: Mask, roles: Roles, listing: Listing) -> None:
    for name, role in (("reader", roles.reader), ("modality", roles.modality)):
        if (orphans := np.flatnonzero(is_mark & (role.codes < 0))).size:
            raise InputError(
                f'A mark on {listing.case_at(orphans[0])} has a rating but no "{name}". Only rows '
                "without a rating, which list the cases and lesions, may leave it empty."
            )


def _refuse_oversized(roles: Roles, truth: Lesions) -> None:
    roles.refuse_oversized()
    if (n := roles.n_cells * (truth.n_total + truth.n_lesions)) > MAX_READINGS:
        raise InputError(
            f"Every reader is taken to have read every case and lesion in every modality, which "
            f'makes {n:,} readings; the limit is {MAX_READINGS:,}. Check the "columns".'
        )


def _readers_on(rows: Mask, reader: Role) -> Role:
    codes = reader.codes[rows]
    return reader.keeping(np.flatnonzero(np.bincount(codes[codes >= 0])).tolist())


def _by_cell(marks: Marks, used: Mask, roles: Roles) -> list[Marks]:
    rows = np.flatnonzero(used)
    cells = roles.cells[rows].astype(np.uint16)  # numpy sorts these in linear time
    rows = rows[cells.argsort(kind="stable")]
    ends = np.bincount(cells, minlength=roles.n_cells).cumsum()[:-1]
    return list(map(Marks, *(np.split(column[rows], ends) for column in marks)))
