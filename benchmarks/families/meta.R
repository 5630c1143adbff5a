# The bivariate model in lme4 and in metafor. ../peers.R runs this.
long <- with(study, data.frame(
  study = rep(seq_along(tp), 2), side = rep(c("cases", "controls"), each = length(tp)),
  right = c(tp, tn), wrong = c(fn, fp)
))
tasks <- list(
  lme4 = list(
    binomial = function() {
      fit <- lme4::glmer(cbind(right, wrong) ~ 0 + side + (0 + side | study), long, binomial)
      vcov(fit)
      lme4::fixef(fit)[[1]]
    }
  ),
  metafor = list(
    reitsma = function() {
      fit <- metafor::rma.mv(
        log(right / wrong), 1 / right + 1 / wrong,
        mods = ~ 0 + side, random = ~ side | study, struct = "UN", data = long
      )
      coef(fit)[[1]]
    }
  )
)
