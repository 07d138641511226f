#pragma once

#include <string>

#include "chain.hpp"

// The texts of BayesCode's tables of sites, and of its mutation matrix.
namespace codonbayes::bayescode {

[[nodiscard]] std::string profiles_table(const Chain& chain, const Points& points);

/// Of omega0 or of omega, with the probability `tail` beyond each end.
[[nodiscard]] std::string interval_table(const Chain& chain, const Points& points, bool of_omega0, double tail);

/// Pairs each point of `chain`, for omega0, with the same point of `flat`, for omega.
[[nodiscard]] std::string adaptation_table(const Chain& chain, const Chain& flat, const Points& points);

/// The header has the threshold as it was `written`.
[[nodiscard]] std::string threshold_table(const Chain& chain, const Points& points, double threshold,
                                          const std::string& written);

[[nodiscard]] std::string mutation_table(const Chain& chain, const Points& points);

}  // namespace codonbayes::bayescode
