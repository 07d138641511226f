find_package(Boost REQUIRED)
find_package(ZLIB REQUIRED)
codonbayes_layer(input PUBLIC codonbayes::core codonbayes::data PRIVATE Boost::headers ZLIB::ZLIB)
