codonbayes_layer(process PUBLIC codonbayes::numeric codonbayes::data PRIVATE codonbayes::simd)
