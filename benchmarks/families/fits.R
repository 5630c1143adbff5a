# ordinal and pROC on smooth curves. ../peers.R runs these tasks.

# Neighbouring values of one class are merged first, or clm would fit a threshold for each value.
categories <- function(marker) {
  values <- sort(unique(marker))
  kind <- (values %in% marker[sick]) + 2 * (values %in% marker[!sick])
  run <- cumsum(c(TRUE, diff(kind) != 0 | kind[-1] == 3))
  run[match(marker, values)]
}
binormal_auc <- function() {
  run <- categories(study$a)
  counts <- tabulate(run + max(run) * sick, 2 * max(run))
  cells <- data.frame(run = factor(rep(1:max(run), 2)), sick = rep(0:1, each = max(run)), counts)
  cells <- cells[counts > 0, ]
  fit <- ordinal::clm(run ~ sick, scale = ~sick, weights = counts, data = cells, link = "probit")
  unname(pnorm(fit$beta / sqrt(1 + exp(2 * fit$zeta))))
}
smoothed_width <- function(method) {
  curve <- pROC::roc(sick, study$a, levels = c(FALSE, TRUE), direction = "<")
  limits <- pROC::ci.auc(pROC::smooth(curve, method = method), boot.n = replicates)
  limits[3] - limits[1]
}
tasks <- list(
  ordinal = list(binormal = binormal_auc),
  pROC = list(
    binormal = function() smoothed_width("binormal"),
    density = function() smoothed_width("density"),
    fitdistr = function() smoothed_width("fitdistr")
  )
)
