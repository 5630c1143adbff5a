# cutpointr, epiR, glm, rms and pROC on cutoffs, tables, ratios and sizes. ../peers.R runs these.
knots <- function() quantile(study$a, c(0.1, 0.5, 0.9))
ratio_at_2 <- function(fit) exp(predict(fit, data.frame(a = 2))) * sum(!sick) / sum(sick)
tasks <- list(
  cutpointr = list(
    cutoff = function() {
      cutpointr::cutpointr(
        x = study$a, class = study$sick, pos_class = 1, neg_class = 0, direction = ">=",
        metric = cutpointr::youden, use_midpoints = TRUE, boot_runs = replicates, silent = TRUE
      )$optimal_cutpoint
    }
  ),
  epiR = list(
    accuracy = function() {
      counts <- table(study$a > 0.5, sick)[2:1, 2:1]
      measures <- epiR::epi.tests(counts, method = "wilson")$detail
      measures$lower[measures$statistic == "lr.pos"]
    }
  ),
  splines = list(
    tangent = function() {
      k <- knots()
      ratio_at_2(glm(sick ~ ns(a, knots = k[2], Boundary.knots = k[-2]), binomial, study))
    }
  ),
  rms = list(
    tangent = function() {
      k <<- knots() # rms looks its terms up in the global environment
      ratio_at_2(rms::lrm(sick ~ rcs(a, k), study))
    }
  ),
  pROC = list(power = function() pROC::power.roc.test(auc = 0.7, power = 0.9, kappa = 2)$ncases)
)
