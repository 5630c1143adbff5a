"""What a form says of `validate`."""

from stats_engine.asking import Asking, Question, Wording

ASKING = Asking(
    "Risk model validation",
    [
        Question(
            "risks",
            "Are a model's predicted risks right, and worth acting on?",
            "Calibration, the Brier score, the AUC and a decision curve, for a model fitted on "
            "other patients.",
            rank=141,
            shown=["thresholds"],
            markers_help="Pick one column of predicted risks, from 0 to 1, or several.",
        )
    ],
    {
        "thresholds": Wording(
            "Risks worth acting on",
            "From 0 to 1. A threshold of 0.1 says that treating ten to reach one case is just "
            "worthwhile.",
            default="0.01, 0.02, and so on to 0.99",
        )
    },
)
