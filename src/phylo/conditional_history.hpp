#pragma once

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "pruning.hpp"

namespace codonbayes {

/// Draws a site's history from the root down, given the series that pruning it left. False if rounding left no way on.
template <typename T>
[[nodiscard]] bool draw_conditional_history(const SiteTrees& trees, int site, const Pruning<T>& pruning, Stream& stream,
                                            History& history);

}  // namespace codonbayes
