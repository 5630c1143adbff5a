"""Reference standards that are not binary, not perfect, or not there."""

TOPIC = "A truth that is graded, imperfect or absent"
