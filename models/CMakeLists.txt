codonbayes_layer(models PUBLIC codonbayes::core codonbayes::data PRIVATE codonbayes::blocks codonbayes::objectives)
