#pragma once

#include <span>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_statistics.hpp"

namespace codonbayes {

/// Draws each site's column of `table` given its history. A site whose present column is `kClosed` stays there.
void draw_allocation(const SiteStatistics& sites, const FloatMatrix& table, std::span<const float> log_weights,
                     const StreamFamily& streams, std::span<int> allocation);

/// Takes or leaves each site's column in `proposed`, which `draw_allocation` drew from the rough statistics and table.
void correct_allocation(const SiteStatistics& sites, const FloatMatrix& table, const FloatMatrix& rough_table,
                        std::span<const int> proposed, const StreamFamily& streams, std::span<int> allocation);

}  // namespace codonbayes
