codonbayes_tests(models codonbayes::models codonbayes::blocks codonbayes::diagnostics codonbayes::numeric test_support)
