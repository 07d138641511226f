#pragma once

#include <map>
#include <string>

#include "chain.hpp"

// The texts of BayesCode's results for a dated tree.
namespace codonbayes::bayescode {

[[nodiscard]] std::string covariance_text(const Chain& chain, const Points& points);

/// An NHX tree for each quantity, by a name that is safe as a tag and in a file's name.
[[nodiscard]] std::map<std::string, std::string> annotated_trees(const Chain& chain, const Points& points);

}  // namespace codonbayes::bayescode
