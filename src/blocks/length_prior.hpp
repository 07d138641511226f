#pragma once

#include <span>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"

namespace codonbayes {

/// Lengths in mutations per nucleotide that are exponential, with a mean that is log-normal. All vectors go by node.
class LengthPrior {
 public:
  [[nodiscard]] static std::vector<Option> options();
  /// `pieces` says of how many such lengths each branch is the sum.
  LengthPrior(Declarations& declared, const Settings& settings, std::vector<int> pieces);

  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] int pieces(int node) const { return pieces_[node]; }

  static void start(std::span<double> lengths, Stream& stream);
  void draw_mean(Stream& stream);
  /// Of single pieces.
  void draw_lengths(std::span<double> lengths, Stream& stream) const;
  void update(std::span<const RateStatistic> branches, std::span<double> lengths, bool lengths_are_free,
              Stream& stream);

 private:
  void update_mean(std::span<const RateStatistic> branches, std::span<const double> lengths, bool lengths_are_free,
                   Stream& stream);

  double prior_log_median_;
  double prior_log_deviation_;
  std::vector<int> pieces_;
  double mean_;
  bool mean_is_free_;
};

}  // namespace codonbayes
