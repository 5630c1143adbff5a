# Times one task of an R package. Usage: Rscript peers.R PACKAGE TASK DATA.csv REPLICATES
# Prints the package's version, the least wall time in seconds, and the answer; or nothing, if the
# package is not installed.
args <- commandArgs(trailingOnly = TRUE)
package <- args[1]
if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) quit()
study <- read.csv(args[3])
sick <- study$sick == 1
replicates <- as.integer(args[4])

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

set.seed(1)
task <- tasks[[package]][[args[2]]]
times <- c()
while (sum(times) < 2) {
  start <- Sys.time()
  answer <- task()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
cat(format(packageVersion(package)), format(min(times), digits = 6), format(answer, digits = 12))
