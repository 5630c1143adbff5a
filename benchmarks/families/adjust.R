# ROCnReg's semiparametric adjusted curve, with its bootstrap. ../peers.R runs this.
tasks <- list(
  ROCnReg = list(
    adjusted = function() {
      found <- ROCnReg::AROC.sp(a ~ b, "sick", 0, study, est.cdf.h = "empirical", B = replicates)
      found$AUC[[1]]
    }
  )
)
