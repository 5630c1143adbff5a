# MRMCaov on a reader study. ../peers.R runs these.
f_statistic <- function(cov) {
  # mrmc() looks its arguments up in its own environment, so the name goes in as text.
  call <- bquote(mrmc(empirical_auc(sick, rating), modality, reader, case, study, cov = .(cov)))
  summary(eval(call))$test_equality$F
}
tasks <- list(
  MRMCaov = list(
    delong = function() f_statistic("DeLong"),
    unbiased = function() f_statistic("unbiased")
  )
)
