"""Methods for trials and for reviews of several studies."""

TOPIC = "Trials and reviews"
