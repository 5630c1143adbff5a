# MRMCaov on a reader study. ../peers.R runs these.
f_statistic <- function(covariance) {
  fit <- mrmc(empirical_auc(sick, rating), modality, reader, case, data = study, cov = covariance)
  summary(fit)$test_equality$F
}
tasks <- list(
  MRMCaov = list(
    delong = function() f_statistic(DeLong),
    unbiased = function() f_statistic(unbiased)
  )
)
