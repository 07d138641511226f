codonbayes_tests(numeric codonbayes::numeric codonbayes::simd)
