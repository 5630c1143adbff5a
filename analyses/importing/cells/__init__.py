"""What cells mean: numbers, labels, times, missing values and results beyond a limit."""

from typing import Any, TypeAlias

Cells: TypeAlias = Any
"""One column as an Arrow array. pyarrow publishes no types."""
