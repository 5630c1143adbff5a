# rms's validation of given risks, without its plot. ../peers.R runs this.
tasks <- list(
  rms = list(
    val.prob = function() rms::val.prob(study$a, study$sick, pl = FALSE)[["Eavg"]]
  )
)
