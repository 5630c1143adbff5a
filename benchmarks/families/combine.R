# Harrell's bootstrap in rms, within each class. ../peers.R runs this.
tasks <- list(
  rms = list(
    optimism = function() {
      fit <- rms::lrm(sick ~ a + b + c + d + e, study, x = TRUE, y = TRUE)
      checked <- rms::validate(fit, B = replicates, group = study$sick)
      checked["Dxy", "index.corrected"] / 2 + 0.5
    }
  )
)
