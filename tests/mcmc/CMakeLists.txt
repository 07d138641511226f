codonbayes_tests(mcmc codonbayes::mcmc codonbayes::numeric)
