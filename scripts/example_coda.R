# Reads a run's draws into coda, and prints their means, R-hat and effective sample sizes.
# Usage: Rscript example_coda.R RUN.h5 [VARIABLE...]

arguments <- commandArgs(trailingOnly = TRUE)
variables <- if (length(arguments) > 1) arguments[-1] else c("tree_length", "branch_length")
run <- hdf5r::H5File$new(arguments[1], mode = "r")
posterior <- run[["posterior"]]

# R reverses the axes, so a variable is (..., draw, chain).
draws_of <- function(name, chain) {
  sizes <- rev(posterior[[name]]$dims)
  values <- t(matrix(array(posterior[[name]]$read(), c(prod(sizes[-1]), sizes[1]))[, chain], ncol = sizes[2]))
  colnames(values) <- if (length(sizes) == 2) name else paste0(name, "[", seq_len(ncol(values)), "]")
  values
}
chains <- coda::mcmc.list(lapply(seq_len(posterior[["chain"]]$dims), function(chain) {
  coda::mcmc(do.call(cbind, lapply(variables, draws_of, chain)))
}))
run$close_all()

# coda's R-hat and ESS are older definitions than those of parameters.tsv, so they differ a little.
r_hat <- if (length(chains) > 1) coda::gelman.diag(chains, autoburnin = FALSE, multivariate = FALSE)$psrf[, 1] else NA
table <- data.frame(parameter = coda::varnames(chains), mean = colMeans(as.matrix(chains)), r_hat = r_hat,
                    ess = coda::effectiveSize(chains))
write.table(table, sep = "\t", quote = FALSE, row.names = FALSE)
