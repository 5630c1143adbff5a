"""What a form says of `groc`."""

from stats_engine.asking import Asking, Question, Wording

IF_EMPIRICAL = ("model", ["empirical"])

ASKING = Asking(
    "Two-sided ROC curve",
    [
        Question(
            "markers",
            "Are both low and high values abnormal?",
            "The generalized ROC curve, for a marker with a cutoff at each end.",
            rank=150,
            shown=["model"],
        )
    ],
    {
        "model": Wording(
            "Model",
            choices={"empirical": "None: the data as they are", "normal": "Normal values"},
        ),
        "restricted": Wording(
            "Nested rules",
            "Whether a laxer rule must keep all that a stricter one finds.",
            when=IF_EMPIRICAL,
        ),
        "ties": Wording(
            "A case tied with a control",
            "In the apparent area.",
            {"half": "Counts a half", "strict": "Counts nothing"},
            when=IF_EMPIRICAL,
        ),
        "ci": Wording(
            "Interval of the apparent area",
            "Only to match published figures. Neither covers as it claims.",
            {"none": "None", "wald": "Wald", "bootstrap": "Bootstrap"},
            when=IF_EMPIRICAL,
        ),
        "replicates": Wording("Replicates", "Permutations, and any bootstrap samples."),
    },
)
