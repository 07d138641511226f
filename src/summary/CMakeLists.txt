find_package(Boost 1.74 REQUIRED CONFIG)

codonbayes_layer(summary PUBLIC codonbayes::core
                 PRIVATE codonbayes::numeric codonbayes::diagnostics codonbayes::data codonbayes::input Boost::headers)
