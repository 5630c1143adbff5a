"""What a form says of `drift`."""

from stats_engine.asking import ONE_MARKER, Asking, Question, Wording

ASKING = Asking(
    "Drift",
    [
        Question(
            "periods",
            "Is it still as good as it was?",
            "Each month or quarter against a baseline, with an alert only for a clear loss.",
            rank=75,
            shown=["baseline_until", "mature_until", "cutoff", "risks", "margin"],
            roles=["period"],
            markers_help=ONE_MARKER,
        )
    ],
    {
        "period": Wording(
            "Date or period",
            "The column with each row’s date (2024-03-25), month (2024-03) or quarter (2024-Q1).",
            usual="index_month",
        ),
        "group": Wording("Groups", "A column such as site. Each is judged, and so is everybody."),
        "baseline_until": Wording(
            "Last period of the baseline",
            "Later periods are held against all up to this one. A month (2024-03) judges by "
            "month, and a quarter (2024-Q1) by quarter.",
            among="period",
        ),
        "mature_until": Wording(
            "Last period with complete outcomes",
            "Later periods are shown, but not judged.",
            default="The last period",
            among="period",
        ),
        "horizon": Wording("Periods in the plan", "They share one budget of false alarms."),
        "false_alarm": Wording(
            "Chance of a false alert",
            "In all those periods together, over all measures and groups. 0.05 is one in twenty.",
        ),
        "margin": Wording(
            "Loss that is tolerated", "0.02 lets an AUC of 0.80 fall to 0.78 without an alert."
        ),
        "cutoff": Wording(
            "Cutoff in use", "A value or a grade. Adds the sensitivity, specificity and PPV at it."
        ),
        "inclusive": Wording("A value equal to the cutoff counts as positive"),
        "risks": Wording(
            "The marker is a predicted risk", "From 0 to 1. Adds whether the risks are still right."
        ),
        "min_events": Wording(
            "Fewest cases in a period",
            "A period with fewer cases, or fewer controls, is judged together with the next.",
        ),
    },
)
