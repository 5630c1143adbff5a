from analyses.models.analyses import Analysis, Answer, Purpose, Slice
from analyses.models.audit import AuditEntry
from analyses.models.base import Owned, writing
from analyses.models.datasets import ColumnPiece, Dataset, UploadPiece
from analyses.models.groups import Membership, ResearchGroup, Role
from analyses.models.jobs import Job, Queue, Status, Unit
from analyses.models.links import Invitation, SignInLink
from analyses.models.receipts import Receipt
from analyses.models.service_accounts import ServiceAccount
from analyses.models.studies import Definition, Marker, Recipe, ReferenceStandard, Study, lock_study
from analyses.models.tokens import Token
from analyses.models.users import User

__all__ = [
    "Analysis",
    "Answer",
    "AuditEntry",
    "ColumnPiece",
    "Dataset",
    "Definition",
    "Invitation",
    "Job",
    "Marker",
    "Membership",
    "Owned",
    "Purpose",
    "Queue",
    "Receipt",
    "Recipe",
    "ReferenceStandard",
    "ResearchGroup",
    "Role",
    "ServiceAccount",
    "SignInLink",
    "Slice",
    "Status",
    "Study",
    "Token",
    "Unit",
    "UploadPiece",
    "User",
    "lock_study",
    "writing",
]
