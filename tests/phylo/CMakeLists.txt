codonbayes_tests(phylo codonbayes::phylo test_support)
