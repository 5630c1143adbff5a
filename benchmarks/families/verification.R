# PVBcorrect's full imputation, with its bootstrap. ../peers.R runs this.
tasks <- list(
  PVBcorrect = list(
    imputed = function() {
      found <- PVBcorrect::acc_ebg(
        study, "a", "sick", "b",
        ci = TRUE, ci_type = "perc", R = replicates, show_boot = FALSE, description = FALSE
      )
      found$acc_results[1, 1]
    }
  )
)
