codonbayes_tests(summary codonbayes::summary codonbayes::diagnostics codonbayes::input codonbayes::numeric)
