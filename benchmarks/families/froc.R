# RJafroc on a free-response study. ../peers.R runs this; the reshaping is not timed.
with_lesions <- unique(study$case[!is.na(study$lesion)])
controls <- setdiff(study$case, with_lesions)
marks <- study[!is.na(study$rating), ]
hits <- marks[!is.na(marks$lesion), ]
false <- marks[is.na(marks$lesion), ]
cells <- c(max(marks$modality), max(marks$reader)) + 1
place <- ave(false$case, false$modality, false$reader, false$case, FUN = seq_along)
case <- match(false$case, c(controls, with_lesions))

NL <- array(-Inf, c(cells, length(controls) + length(with_lesions), max(place)))
NL[cbind(false$modality + 1, false$reader + 1, case, place)] <- false$rating
LL <- array(-Inf, c(cells, length(with_lesions), 2))
LL[cbind(hits$modality + 1, hits$reader + 1, match(hits$case, with_lesions), hits$lesion)] <- hits$rating
dataset <- Df2RJafrocDataset(NL, LL, perCase = rep(2, length(with_lesions)))
# Its jackknife needs to be told who read what, which that function leaves out.
read <- array(NA, c(cells, dim(NL)[3], 3))
read[, , seq_along(controls), 1] <- 1
read[, , -seq_along(controls), 2:3] <- 1
dataset$descriptions$truthTableStr <- read

f_statistic <- function() {
  found <- StSignificanceTesting(dataset, FOM = "wAFROC", method = "OR", analysisOption = "RRRC")
  found$RRRC$FTests$FStat[1]
}
tasks <- list(RJafroc = list(wafroc = f_statistic))
