"""Methods that fit or judge a model: panels, risks, covariates and time to an event."""

TOPIC = "Panels, risk models and survival"
