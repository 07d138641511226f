codonbayes_tests(models codonbayes::models codonbayes::diagnostics codonbayes::numeric test_support)
