#pragma once

#include <string>
#include <vector>

namespace codonbayes::bayescode {

/// Acts as the program of BayesCode's that the first word names. Returns the exit status.
[[nodiscard]] int run_front_end(const std::vector<std::string>& words);

}  // namespace codonbayes::bayescode
