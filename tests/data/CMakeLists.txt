codonbayes_tests(data codonbayes::data)
