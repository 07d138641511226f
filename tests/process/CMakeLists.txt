codonbayes_tests(process codonbayes::process test_support)
