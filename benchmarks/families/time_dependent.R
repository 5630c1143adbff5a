# riskRegression's AUC at three times, with standard errors. ../peers.R runs this.
suppressMessages(library(survival))
tasks <- list(
  riskRegression = list(
    auc = function() {
      found <- riskRegression::Score(
        list(a = study$a), Surv(time, event) ~ 1,
        data = study, times = c(2, 5, 8), metrics = "auc", null.model = FALSE, se.fit = TRUE
      )
      found$AUC$score$se[2]
    }
  )
)
