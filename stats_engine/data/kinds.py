"""Whether a method can read a kind of reference, and which methods can if it cannot."""

from collections.abc import Sequence

from stats_engine.errors import InputError, quoted
from stats_engine.spec import Reference, Spec

WHERE_TO_GO = {
    "binary": 'For a truth that is present or absent, use the method "roc" or "compare".',
    "ordinal": 'For ordered grades, use the method "multiclass" or "concordance".',
    "continuous": 'For a measured truth, use the method "concordance".',
    "fuzzy": 'For degrees of membership, use the method "fuzzy".',
    "survival": 'For an event with its follow-up time, use the method "time_dependent".',
}


def reference_of(spec: Spec, kinds: Sequence[str]) -> Reference:
    reference, method = spec.reference, quoted(spec.method)
    if reference is None:
        raise InputError(f'Method {method} needs a "reference": the true diagnosis.')
    if reference.kind not in kinds:
        wanted = " or ".join(map(quoted, kinds))
        cause = f'Method {method} needs a "reference" of kind {wanted}, not "{reference.kind}".'
        raise InputError(f"{cause} {WHERE_TO_GO.get(reference.kind, '')}".rstrip())
    return reference
