# pROC and fbroc on the empirical curve. ../peers.R runs these tasks.
curve <- function(marker) pROC::roc(sick, marker, levels = c(FALSE, TRUE), direction = "<")
compare <- function(...) pROC::roc.test(curve(study$a), curve(study$b), ...)
tasks <- list(
  pROC = list(
    auc = function() pROC::ci.auc(curve(study$a))[2],
    delong = function() compare(method = "delong")$statistic,
    bootstrap = function() {
      limits <- pROC::ci.auc(curve(study$a), method = "bootstrap", boot.n = replicates)
      limits[3] - limits[1]
    },
    paired_bootstrap = function() compare(method = "bootstrap", boot.n = replicates)$statistic,
    venkatraman = function() compare(method = "venkatraman", boot.n = replicates)$statistic
  ),
  fbroc = list(
    bootstrap = function() {
      auc <- fbroc::perf(fbroc::boot.roc(study$a, sick, n.boot = replicates), "auc")
      diff(auc$CI.Performance)
    },
    paired_bootstrap = function() {
      auc <- fbroc::perf(fbroc::boot.paired.roc(study$a, study$b, sick, n.boot = replicates), "auc")
      auc$Observed.Difference / (diff(auc$CI.Performance.Difference) / (2 * qnorm(0.975)))
    }
  )
)
