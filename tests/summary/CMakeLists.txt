codonbayes_tests(summary codonbayes::summary codonbayes::diagnostics codonbayes::numeric)
