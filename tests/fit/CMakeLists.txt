codonbayes_tests(fit codonbayes::fit codonbayes::models codonbayes::numeric test_support)
