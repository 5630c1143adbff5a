"""What a form says of `mrmc_power`."""

from stats_engine.asking import Asking, Question, Wording
from stats_engine.presentation.readers_asking import (
    FIGURE_WORDS,
    INFERENCE_WORDS,
    RATING,
    ROLE_WORDS,
)

GOAL = ["effect", "margin", "n_readers", "power", "n_total"]

ASKING = Asking(
    "Size of a reader study",
    [
        Question(
            "pilot",
            "How many readers and cases do I need, going by my pilot?",
            "The cases needed for each number of readers, from a pilot study of two modalities.",
            rank=125,
            shown=GOAL,
            roles=["reader", "case", "modality"],
            markers_help=RATING,
        ),
        Question(
            "components",
            "How many readers and cases do I need, going by published variances?",
            "The same, from the variance components of another study. It needs no data.",
            rank=126,
            shown=["components", *GOAL],
            without_data=True,
        ),
    ],
    ROLE_WORDS
    | FIGURE_WORDS
    | {
        "components": Wording(
            "Variance components",
            "Obuchowski and Rockette's, from an earlier reader study, in place of pilot data.",
        ),
        "components.modality_reader": Wording("Modality × reader", "Such as 0.0002."),
        "components.error": Wording(
            "Error", "The variance of one reader's figure, such as 0.0008."
        ),
        "components.cov1": Wording("Cov1", "Same reader, other modality."),
        "components.cov2": Wording("Cov2", "Other reader, same modality."),
        "components.cov3": Wording("Cov3", "Other reader, other modality."),
        "components.n_total": Wording("Cases in that study", "With and without the condition."),
        "effect": Wording(
            "True difference",
            "First modality minus second: the smallest that would matter, such as 0.05. With a "
            "margin it may be 0.",
        ),
        "margin": Wording(
            "Non-inferiority margin", "To show that the first is not worse by this much."
        ),
        "n_readers": Wording("Numbers of readers", "One or several, such as 6; 8; 10."),
        "n_total": Wording("Number of cases", "To find their power, in place of the cases needed."),
        "power": Wording("Power", "The chance of success, such as 0.8."),
        "alpha": Wording(
            "Significance level",
            "The chance of a false finding. With a margin it is one-sided, and 0.025 is usual.",
        ),
        "fixed": INFERENCE_WORDS["fixed"],
    },
)
