#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace codonbayes {

/// One tree against the best. That one itself has NaN for p-values.
struct TreeTest {
  double log_likelihood = 0;
  double difference = 0;      ///< From the best, so at most 0.
  double standard_error = 0;  ///< Of the difference.
  double p_kh = 0;            ///< Kishino and Hasegawa (1989), one-sided, by the normal approximation.
  double p_sh = 0;            ///< Shimodaira and Hasegawa (1999).
  double support = 0;         ///< The share of resamples of the sites' log-likelihoods (RELL) in which it is best.
};

inline constexpr int kTreeResamples = 10'000;

/// `log_likelihoods` go by tree and then by site. Only the sites of the `strata` count, and each is resampled within
/// its own. The result does not depend on the threads, which it finds through `parallel_for`.
[[nodiscard]] std::vector<TreeTest> test_trees(const std::vector<std::vector<double>>& log_likelihoods,
                                               const std::vector<std::vector<std::size_t>>& strata, std::uint64_t seed);

}  // namespace codonbayes
