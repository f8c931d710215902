# Rscript bayesm.R DATA LABELS SWEEPS SEED: bayesm's Dirichlet process sampler, with its
# hyperpriors pinned to the common prior. Writes the labels as 32-bit integers, a sweep after
# another, and prints the seconds that sampling took.
arguments <- commandArgs(trailingOnly = TRUE)
y <- as.matrix(read.table(arguments[1]))
set.seed(as.integer(arguments[4]))

pinned <- function(value) value * c(0.9999, 1.0001)
# bayesm states its limits on alpha through a cluster count; this one gives alpha = 1.
count <- uniroot(function(i) digamma(i) - log(0.5772 + log(nrow(y))), c(1, 100), tol = 1e-9)$root
prior <- list(
  lambda_hyper = list(alim = pinned(0.1), nulim = pinned(log(3)), vlim = pinned(0.25 / (ncol(y) + 2))),
  Prioralpha = list(Istarmin = pinned(count)[1], Istarmax = pinned(count)[2], power = 0.8)
)
mcmc <- list(R = as.integer(arguments[3]), keep = 1, nprint = 0, SCALE = FALSE)

library(bayesm)
seconds <- system.time(capture.output(fit <- rDPGibbs(prior, list(y = y), mcmc)))[["elapsed"]]
writeBin(as.integer(t(fit$nmix$zdraw)), arguments[2])
cat(seconds)
