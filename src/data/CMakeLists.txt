codonbayes_layer(data)
