# nsROC on generalized curves, and on the equality of curves. ../peers.R runs these tasks.
area <- function(marker) nsROC::gROC(marker, study$sick, side = "both")$auc
tasks <- list(
  nsROC = list(
    one_curve = function() area(study$a),
    two_curves = function() mean(c(area(study$a), area(study$b))),
    equal_curves = function() {
      capture.output(test <- suppressWarnings(nsROC::compareROCdep(
        cbind(study$a, study$b), study$sick,
        statistic = "L2", B = replicates, H = 0, plot.roc = FALSE
      )))
      test$statistic
    }
  )
)
