"""What a form says of `mrmc`."""

from stats_engine.asking import Asking, Question
from stats_engine.presentation.readers_asking import (
    FIGURE_WORDS,
    INFERENCE_WORDS,
    RATING,
    ROLE_WORDS,
)

ASKING = Asking(
    "Reader study",
    [
        Question(
            "modalities",
            "Do readers do better with one modality than with another?",
            "Each reader's AUC, the mean in each modality, and the difference for new readers and "
            "new cases.",
            rank=120,
            shown=["measure", "cutoff", "hypothesis", "margin", "modalities"],
            roles=["reader", "case", "modality"],
            markers_help=RATING,
        ),
        Question(
            "algorithm",
            "Does an algorithm do as well as a panel of readers?",
            "The algorithm's AUC against the readers' mean, on the same cases.",
            rank=121,
            shown=["standalone", "hypothesis", "margin"],
            roles=["reader", "case"],
            markers_help=RATING,
        ),
    ],
    ROLE_WORDS | FIGURE_WORDS | INFERENCE_WORDS,
)
