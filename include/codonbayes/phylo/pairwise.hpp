#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

enum class PairMethod { kNg86, kLwl85, kLwl85m, kLpb93, kYn00, kLikelihood, kFourfold };
inline constexpr std::array<std::string_view, 7> kPairMethodNames{"ng86", "lwl85", "lwl85m", "lpb93",
                                                                  "yn00", "ml",    "d4"};

enum class PairFrequencies { kEqual, kF1x4, kF3x4, kF61 };
inline constexpr std::array<std::string_view, 4> kPairFrequencyNames{"equal", "f1x4", "f3x4", "f61"};

/// From the best to the worst.
enum class PairStatus { kOk, kOmegaAtBound, kNearlySaturated, kSaturated, kUndefined };
inline constexpr std::array<std::string_view, 5> kPairStatusNames{"ok", "omega_at_bound", "nearly_saturated",
                                                                  "saturated", "undefined"};

/// Substitutions per site, past which the data say little about a distance.
inline constexpr double kNearlySaturated = 3;

/// A value that is not finite is one that the method does not have, or that the pair does not determine.
struct PairEstimate {
  double dn = NAN;
  double ds = NAN;
  double omega = NAN;
  double length = NAN;  ///< In substitutions per codon.
  double kappa = NAN;
  double log_likelihood = NAN;
  double dn_error = NAN;
  double ds_error = NAN;
  double nonsynonymous_sites = NAN;
  double synonymous_sites = NAN;
  std::size_t codons = 0;  ///< Those that both sequences have, without ambiguity. No other is used.
  PairStatus status = PairStatus::kOk;
};

struct PairwiseOptions {
  std::vector<PairMethod> methods;
  // For the likelihood alone.
  PairFrequencies frequencies = PairFrequencies::kF3x4;
  std::optional<double> kappa = {};
  std::optional<double> omega = {};
};

/// Estimates dN and dS between the sequences of a codon alignment, which must outlive it.
class PairwiseDistances {
 public:
  /// For YN00 this goes through all pairs, to find their mean kappa.
  PairwiseDistances(const Alignment& alignment, const GeneticCode& code, PairwiseOptions options);
  ~PairwiseDistances();

  /// One for each method of the options. Several threads may call it at once.
  [[nodiscard]] std::vector<PairEstimate> between(std::size_t first, std::size_t second) const;

 private:
  class Methods;
  std::unique_ptr<const Methods> methods_;
};

}  // namespace codonbayes
