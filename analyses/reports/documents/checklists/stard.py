"""STARD 2015: 30 items, four of them in two parts."""

from analyses.reports.documents.checklists.items import Checklist, Item
from analyses.reports.documents.evidence import Topic

OPENING = [
    Item("1", "A title or abstract that shows this to be a study of diagnostic accuracy"),
    Item("2", "A structured abstract", Topic.SUMMARY, "the design, methods and conclusions"),
    Item("3", "The background, with what the test is for and its place in care"),
    Item("4", "The aims and hypotheses"),
]
METHODS = [
    Item("5", "Whether the study was prospective or retrospective"),
    Item("6", "Who was eligible", Topic.ELIGIBILITY, "any criteria applied before the export"),
    Item("7", "How candidates were found", Topic.IDENTIFICATION, "how the export was drawn"),
    Item("8", "Where and when they were found", Topic.DATES, "the setting and location"),
    Item("9", "Whether they were consecutive, random or a convenience sample"),
    Item("10a", "The index test, so that others can repeat it", Topic.TESTS, "how it was done"),
    Item("10b", "The reference standard, likewise", Topic.REFERENCE, "how it was established"),
    Item("11", "Why this reference standard was chosen"),
    Item(
        "12a",
        "The index test's cutoffs or categories, the reasons for them, and whether set in advance",
        Topic.CUTOFFS,
        "the reasons for them",
    ),
    Item(
        "12b",
        "The same for the reference standard",
        Topic.REFERENCE_LABELS,
        "the reasons for the categories, and whether they were set in advance",
    ),
    Item("13a", "Whether those who read the index test knew the clinical picture or the reference"),
    Item("13b", "Whether those who judged the reference knew the clinical picture or the test"),
    Item("14", "How accuracy was estimated and compared", Topic.METHODS),
    Item(
        "15",
        "What was done with indeterminate results",
        Topic.EXCLUSIONS,
        "how indeterminate results were recorded in the data",
    ),
    Item("16", "What was done with missing results", Topic.EXCLUSIONS),
    Item("17", "Analyses of how accuracy varies, and whether planned", Topic.SUBGROUPS),
    Item(
        "18",
        "The sample size aimed for, and how it was reached",
        Topic.SAMPLE_SIZE,
        "whether this calculation set the study's size, and the grounds for its assumptions",
    ),
]
RESULTS = [
    Item("19", "A diagram of the flow of participants", Topic.FLOW, "any losses before the export"),
    Item(
        "20",
        "The participants' demographic and clinical features at baseline",
        Topic.CHARACTERISTICS,
        "any features that the table lacks",
    ),
    Item("21a", "How severe the disease was among the cases"),
    Item("21b", "Which other diagnoses the controls had"),
    Item(
        "22",
        "The time, and any treatment, between the index test and the reference standard",
        Topic.TIMING,
        "the intervals observed within these windows, and any treatment",
    ),
    Item("23", "The test's results against the reference standard's", Topic.RESULTS_BY_REFERENCE),
    Item("24", "Estimates of accuracy, with their precision", Topic.ESTIMATES),
    Item("25", "Any harm done by the test or the reference standard"),
]
CLOSING = [
    Item(
        "26",
        "Limitations: bias, uncertainty and how far the findings carry",
        Topic.WARNINGS,
        "the discussion itself, as the report has only automatic warnings",
    ),
    Item("27", "What the findings mean for practice"),
    Item("28", "The registry and the registration number"),
    Item("29", "Where to find the protocol"),
    Item("30", "Who funded or supported the study, and their part in it"),
]

STARD = Checklist(
    name="STARD 2015",
    suits="studies of a diagnostic test's accuracy",
    citation="Bossuyt et al., BMJ 2015;351:h5527",
    parts={
        "Title, abstract and introduction": OPENING,
        "Methods": METHODS,
        "Results": RESULTS,
        "Discussion and other information": CLOSING,
    },
)
