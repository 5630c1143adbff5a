# RJafroc on the size of a reader study. ../peers.R runs this.
components <- with(study, list(
  KStar = n_total, VarTR = modality_reader, Var = error, Cov1 = cov1, Cov2 = cov2, Cov3 = cov3
))
cases_needed <- function(readers) {
  SsSampleSizeKGivenJ(NULL, components, J = readers, FOM = "Wilcoxon", effectSize = 0.05)$KRRRC
}
tasks <- list(RJafroc = list(sizes = function() sum(sapply(4:12, cases_needed))))
