"""What a form says of `fuzzy`."""

from stats_engine.asking import INDEX_INTERVAL, Asking, Question

ASKING = Asking(
    "Fuzzy reference",
    [
        Question(
            "membership",
            "How good is a marker when the diagnosis is a matter of degree?",
            "The ROC curve against a truth from 0 to 1, such as the share of a panel's votes.",
            rank=132,
        )
    ],
    {"ci": INDEX_INTERVAL},
)
