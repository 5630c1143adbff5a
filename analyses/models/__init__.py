from analyses.models.analyses import Analysis, Answer, Purpose, Slice
from analyses.models.audit import AuditEntry
from analyses.models.base import Owned, writing
from analyses.models.datasets import ColumnPiece, Dataset, UploadPiece
from analyses.models.deliveries import Delivery, Event, Lane, Webhook
from analyses.models.groups import Membership, ResearchGroup, Role
from analyses.models.jobs import Job, Queue, Status, Unit
from analyses.models.links import Invitation, SignInLink
from analyses.models.monitors import Alert, Monitor, MonitorRun, PeriodNote, Plan, Verdict
from analyses.models.receipts import Receipt
from analyses.models.reruns import Rerun
from analyses.models.service_accounts import ServiceAccount
from analyses.models.sources import Pull, PullPiece, SigningKey, Source
from analyses.models.studies import Definition, Marker, Recipe, ReferenceStandard, Study, lock_study
from analyses.models.tokens import Token
from analyses.models.users import User

__all__ = [
    "Alert",
    "Analysis",
    "Answer",
    "AuditEntry",
    "ColumnPiece",
    "Dataset",
    "Definition",
    "Delivery",
    "Event",
    "Invitation",
    "Job",
    "Lane",
    "Marker",
    "Membership",
    "Monitor",
    "MonitorRun",
    "Owned",
    "PeriodNote",
    "Plan",
    "Pull",
    "PullPiece",
    "Purpose",
    "Queue",
    "Receipt",
    "Recipe",
    "ReferenceStandard",
    "Rerun",
    "ResearchGroup",
    "Role",
    "ServiceAccount",
    "SignInLink",
    "SigningKey",
    "Slice",
    "Source",
    "Status",
    "Study",
    "Token",
    "Unit",
    "UploadPiece",
    "User",
    "Verdict",
    "Webhook",
    "lock_study",
    "writing",
]
