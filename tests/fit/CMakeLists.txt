codonbayes_tests(fit codonbayes::fit codonbayes::input codonbayes::models codonbayes::numeric test_support)
