#pragma once

#include <span>

#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_statistics.hpp"

namespace codonbayes {

/// Draws each site's column of `table` given its history. A site whose present column is `kClosed` stays there.
void draw_allocation(const SiteStatistics& sites, const FloatMatrix& table, std::span<const float> log_weights,
                     const StreamFamily& streams, std::span<int> allocation);

/// The log density of the histories, summed over all that `draw_allocation` chooses among.
[[nodiscard]] double log_density_over_allocations(const SiteStatistics& sites, const FloatMatrix& table,
                                                  std::span<const float> log_weights, std::span<const int> allocation);

/// As `draw_allocation`, together with a choice for each site between its class of omega and another one. A high omega
/// with a sharp profile can explain what a low one does with a mild profile, and neither can change alone.
void draw_allocation_and_classes(const SiteStatistics& sites, const FloatMatrix& table,
                                 std::span<const float> log_weights, OmegaChoice omegas, const StreamFamily& streams,
                                 std::span<int> allocation);

/// Takes or leaves each site's column in `proposed`, which `draw_allocation` drew from the rough statistics and table.
void correct_allocation(const SiteStatistics& sites, const FloatMatrix& table, const FloatMatrix& rough_table,
                        std::span<const int> proposed, const StreamFamily& streams, std::span<int> allocation);

/// As `draw_allocation`, among factors on the sites' rates.
void draw_allocation(std::span<const RateStatistic> sites, std::span<const double> factors,
                     std::span<const float> log_weights, Stream& stream, std::span<int> allocation);

}  // namespace codonbayes
