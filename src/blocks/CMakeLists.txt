codonbayes_layer(blocks PUBLIC codonbayes::core codonbayes::phylo PRIVATE codonbayes::simd)
