from stats_engine.errors import Cancelled, InputError
from stats_engine.validation import Frozen, validated

__all__ = ["Cancelled", "Frozen", "InputError", "validated"]
