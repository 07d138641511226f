#pragma once

#include <string>

#include "codonbayes/summary/posterior.hpp"

namespace codonbayes {

/// The draws in the layout that Tracer reads, one chain after another, thinned evenly if there are many.
[[nodiscard]] std::string trace_log(const Posterior& posterior);

}  // namespace codonbayes
