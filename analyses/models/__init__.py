from analyses.models.analyses import Analysis, Answer, Queue, Status, Unit
from analyses.models.base import Owned, writing
from analyses.models.datasets import ColumnPiece, Dataset
from analyses.models.groups import Membership, ResearchGroup, Role
from analyses.models.receipts import Receipt
from analyses.models.studies import Definition, Marker, ReferenceStandard, Study
from analyses.models.users import User

__all__ = [
    "Analysis",
    "Answer",
    "ColumnPiece",
    "Dataset",
    "Definition",
    "Marker",
    "Membership",
    "Owned",
    "Queue",
    "Receipt",
    "ReferenceStandard",
    "ResearchGroup",
    "Role",
    "Status",
    "Study",
    "Unit",
    "User",
    "writing",
]
