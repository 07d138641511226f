codonbayes_layer(phylo PUBLIC codonbayes::process PRIVATE codonbayes::simd)
