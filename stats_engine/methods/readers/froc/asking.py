"""What a form says of `froc`."""

from dataclasses import replace

from stats_engine.asking import Asking, Question, Wording
from stats_engine.presentation.readers_asking import INFERENCE_WORDS, ROLE_WORDS

ASKING = Asking(
    "Lesion detection",
    [
        Question(
            "lesions",
            "How well are lesions found and located?",
            "FROC curves and the JAFROC figure of readers, or of a detector, who may put any "
            "number of marks on a case.",
            rank=146,
            shown=["measure", "at_fp_rate", "fixed"],
            roles=["case", "lesion"],
            markers_help="Pick the column with each mark's rating. It is empty on rows that only "
            "list a case or a lesion.",
        )
    ],
    ROLE_WORDS
    | INFERENCE_WORDS
    | {
        "case": replace(
            ROLE_WORDS["case"], help="Every case needs a row, even if nobody marked it."
        ),
        "cluster": replace(
            ROLE_WORDS["cluster"],
            help="Where a patient has several cases, such as two breasts, whose each is.",
        ),
        "lesion": Wording(
            "Lesion",
            "The id of the lesion that a row lists or marks. It is empty for a false positive.",
            usual="lesion",
        ),
        "weight": Wording("Lesion weight", "How much each lesion matters within its case."),
        "measure": Wording(
            "Figure of merit",
            choices={
                "wafroc": "Weighted AFROC (JAFROC): every case counts alike",
                "afroc": "AFROC: every lesion counts alike",
                "wafroc1": "Weighted AFROC1: for few or no cases without lesions",
                "highest_rating": "AUC of each case's highest rating, wherever it is",
            },
        ),
        "at_fp_rate": Wording(
            "Sensitivity at false positives per case of", "One rate or several, such as 0.5; 1; 2."
        ),
    },
)
