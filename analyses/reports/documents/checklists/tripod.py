"""TRIPOD+AI: 27 items in 52 parts."""

from analyses.reports.documents.checklists.items import Checklist, Item
from analyses.reports.documents.evidence import Topic

BEYOND_DISCRIMINATION = (
    (Topic.CALIBRATION, "calibration"),
    (Topic.CLINICAL_UTILITY, "clinical utility"),
)

OPENING = [
    Item("1", "A title naming the population, the outcome, and development or evaluation"),
    Item("2", "An abstract", Topic.SUMMARY, "all else that the checklist for abstracts asks"),
    Item("3a", "The clinical context, the reason for the study, and existing models"),
    Item("3b", "Whom the model is for, who will use it, and where in their care"),
    Item("3c", "Known inequalities in health between social or demographic groups"),
    Item("4", "The aims, and whether a model is developed, validated or both"),
]
METHODS = [
    Item(
        "5a",
        "Where the data came from, why they were used, and how representative they are",
        Topic.SOURCES,
        "the kind of source, the reasons for it, and its representativeness",
    ),
    Item("5b", "When accrual began and ended, and follow-up", Topic.DATES, "the exact dates"),
    Item("6a", "The setting, with the number and location of centres"),
    Item("6b", "Who was eligible", Topic.ELIGIBILITY, "any criteria applied before the export"),
    Item("6c", "Treatments given, and how the analysis dealt with them"),
    Item(
        "7",
        "How the data were prepared and checked",
        Topic.PREPARATION,
        "what was done before the export, and whether alike in all groups",
    ),
    Item(
        "8a",
        "The outcome and its time horizon",
        Topic.REFERENCE,
        "why it was chosen, how it was assessed, and whether alike in all groups",
    ),
    Item("8b", "Who assessed the outcome, if that takes judgement"),
    Item("8c", "Any blinding of those who assessed the outcome"),
    Item("9a", "How candidate predictors were chosen (development)"),
    Item(
        "9b",
        "Each predictor, with how and when it was measured",
        Topic.TESTS,
        "the predictors within any score, their measurement, and any blinding",
    ),
    Item("9c", "Who assessed the predictors, if that takes judgement"),
    Item(
        "10",
        "How the study's size came about, and why it is enough",
        Topic.SAMPLE_SIZE,
        "whether this calculation set the study's size, and why that is enough",
    ),
    Item("11", "What was done with missing data, and why any were left out", Topic.EXCLUSIONS),
    Item("12a", "Which data served for what, with any split (development)"),
    Item("12b", "How predictors were transformed or scaled (development)"),
    Item("12c", "The kind of model, its building, tuning and internal validation (development)"),
    Item(
        "12d",
        "How differences between clusters, such as hospitals, were handled and measured",
        Topic.SUBGROUPS,
        "whether these groups are such clusters",
    ),
    Item(
        "12e",
        "The measures and plots that judged or compared performance",
        Topic.METHODS,
        "why they were chosen",
        also=BEYOND_DISCRIMINATION,
    ),
    Item("12f", "Any updating of the model, such as recalibration (evaluation)"),
    Item("12g", "How the predictions were computed (evaluation)"),
    Item("13", "Any correction for class imbalance, and recalibration after it"),
    Item("14", "What was done about the model's fairness, and why"),
    Item(
        "15",
        "What the model outputs, and how any thresholds were found (development)",
        Topic.CUTOFFS,
        "what the output is, and the reasons for classifying it",
    ),
    Item("16", "How the development and the evaluation data differ"),
    Item("17", "Ethical approval, and consent or its waiver"),
]
OPENNESS = [
    Item("18a", "Who funded the study, and their part in it"),
    Item("18b", "The authors' conflicts of interest"),
    Item("18c", "Where to find the protocol, or that there is none"),
    Item("18d", "The registration, or that there is none"),
    Item("18e", "Whether and how others can get the data"),
    Item(
        "18f",
        "Whether and how others can get the code",
        Topic.SOFTWARE,
        "where to get the software, and any other code",
    ),
    Item("19", "How patients and the public took part, or that they did not"),
]
RESULTS = [
    Item(
        "20a",
        "The flow of participants, with and without the outcome",
        Topic.FLOW,
        "any losses before the export, and a summary of any follow-up",
    ),
    Item(
        "20b",
        "The participants' characteristics, overall and by source",
        Topic.CHARACTERISTICS,
        "dates, treatments, and differences between sources and demographic groups",
    ),
    Item("20c", "How they compare with those of the development data (evaluation)"),
    Item("21", "The participants and outcome events in each analysis", Topic.NUMBERS_ANALYSED),
    Item("22", "The full model, so that others can use and test it (development)"),
    Item(
        "23a",
        "Performance with confidence intervals, also in key subgroups",
        Topic.ESTIMATES,
        "any key subgroups that were not analysed",
        also=BEYOND_DISCRIMINATION,
    ),
    Item(
        "23b",
        "How performance differed between clusters",
        Topic.SUBGROUPS,
        "whether these groups are such clusters",
    ),
    Item("24", "The results of any updating of the model (evaluation)"),
]
DISCUSSION = [
    Item("25", "What the results mean, for fairness too, beside earlier studies"),
    Item(
        "26",
        "Limitations: bias, uncertainty and how far the findings carry",
        Topic.WARNINGS,
        "the discussion itself, as the report has only automatic warnings",
    ),
    Item("27a", "What to do in use when inputs are poor or missing (development)"),
    Item("27b", "What users must do, and the skill that it takes (development)"),
    Item("27c", "The research that should come next"),
]

TRIPOD = Checklist(
    name="TRIPOD+AI",
    suits="studies of a prediction model or risk score",
    citation="Collins et al., BMJ 2024;385:e078378",
    parts={
        "Title, abstract and introduction": OPENING,
        "Methods": METHODS,
        "Open science and public involvement": OPENNESS,
        "Results": RESULTS,
        "Discussion": DISCUSSION,
    },
)
