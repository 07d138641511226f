#pragma once

#include <string>

#include "chain.hpp"

namespace codonbayes::bayescode {

/// BayesCode's trace. A line end comes before each point and none after the last, so that `wc -l` counts the points.
[[nodiscard]] std::string trace_text(const Chain& chain, const Points& points, bool with_header);

/// A line for each column of the trace, with its mean and standard deviation.
[[nodiscard]] std::string trace_means(const Chain& chain, const Points& points);

}  // namespace codonbayes::bayescode
