#pragma once

#include <string>
#include <string_view>

#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// The one tree of a Newick or NEXUS text, as written: nothing is pruned, spliced, named or floored. Tips are numbered
/// as taxa from left to right, and white space in a name becomes underscores. An InputError names `source`.
[[nodiscard]] Tree parse_newick(std::string_view text, std::string source = "tree");

}  // namespace codonbayes
