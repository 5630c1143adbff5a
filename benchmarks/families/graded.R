# Ordinal and continuous references in three packages. ../peers.R runs these tasks.
stages <- split(study$a, study$stage)
tasks <- list(
  bcROCsurface = list(volume = function() {
    classes <- outer(study$stage, 0:2, "==") * 1
    bcROCsurface::vus_mar("full", study$a, classes, trace = FALSE)$vus_fit
  }),
  trinROC = list(volume = function() trinROC::emp.vus(stages[[1]], stages[[2]], stages[[3]])),
  nonbinROC = list(
    ordinal = function() nonbinROC::ordROC(study$stage, study$a)$`Overall Accuracy`[[1]],
    continuous = function() nonbinROC::contROC(study$b, study$a)$Accuracy[[1]]
  )
)
