#pragma once

#include <string>

#include "codonbayes/summary/posterior.hpp"

namespace codonbayes {

/// The draws in the layout that Tracer reads, one chain after another, thinned to about 20,000 rows if there are more.
[[nodiscard]] std::string trace_log(const Posterior& posterior);

}  // namespace codonbayes
