"""Whether a validated marker stays as good as time passes."""

TOPIC = "Performance over time"
