#pragma once

#include <span>
#include <vector>

#include "codonbayes/process/neutral_rates.hpp"
#include "count_signals.hpp"

namespace codonbayes {

/// The signals of a model of omega, near some values.
class OmegaSignals {
 public:
  /// `lengths` and `branch_class` go by node.
  OmegaSignals(const NeutralRates& rates, const ClassTable& classes, std::span<const double> lengths,
               std::span<const int> branch_class);

  [[nodiscard]] Signals of(const NeutralRates& rates) const;
  /// `scale` multiplies all lengths.
  [[nodiscard]] Signals of(const ClassTable& classes, double scale) const;

 private:
  NeutralRates rates_;
  double mean_omega_ = 0;
  double tree_length_ = 0;
  std::vector<MixedCount> counts_;  ///< By class of branches.
};

}  // namespace codonbayes
