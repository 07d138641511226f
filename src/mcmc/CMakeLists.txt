codonbayes_layer(mcmc PUBLIC codonbayes::core codonbayes::diagnostics PRIVATE codonbayes::numeric)
