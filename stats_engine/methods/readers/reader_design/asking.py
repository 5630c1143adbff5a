"""What a form says of `reader_design`."""

from stats_engine.asking import Asking, Question, Wording
from stats_engine.presentation.readers_asking import RATING, ROLE_WORDS

ASKING = Asking(
    "Design check",
    [
        Question(
            "design",
            "Who read what, and is anything amiss?",
            "The design, missing and duplicate readings, cases with two truths, and readers who "
            "used the scale differently.",
            rank=119,
            roles=["reader", "case"],
            markers_help=RATING,
        )
    ],
    ROLE_WORDS
    | {
        "max_listed": Wording("Most faults to name", "Of each kind. All are counted."),
        "whole_ids": Wording(
            "Show long case ids in full",
            "They may be a hospital's numbers, so only their last characters are shown otherwise.",
        ),
    },
)
