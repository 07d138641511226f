#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codonbayes/diagnostics/probabilities.hpp"
#include "codonbayes/diagnostics/shortfalls.hpp"
#include "codonbayes/summary/posterior.hpp"

namespace codonbayes {

/// Looser than for a parameter, since a profile is seen only in the thinned states.
inline constexpr double kMaxProfileRHat = 1.2;
/// In any run a few sites pass slowly between two profiles.
inline constexpr double kMaxShareOfSitesApart = 0.01;

/// How well the chains agree on each site's profile. Empty if no profiles are sampled, or the states are too few.
struct ProfileAgreement {
  std::vector<double> r_hat;  ///< By site: the split R-hat of the variances summed over the amino acids.
  std::size_t apart = 0;      ///< The sites above `kMaxProfileRHat`.
  std::size_t worst = 0;

  [[nodiscard]] bool passes() const {
    return static_cast<double>(apart) <= kMaxShareOfSitesApart * static_cast<double>(r_hat.size());
  }
};

struct StuckChain {
  std::size_t chain;  ///< From 0, through all pooled runs.
  std::string quantity;
  bool frozen;  ///< The quantity has stopped moving. Otherwise it stays away from the other chains, which agree.
};

struct Verdict {
  bool converged = false;
  std::string text;                    ///< Whole lines.
  std::vector<Assessed> failing = {};  ///< The furthest from passing first.
  ProbabilityErrors probabilities = {};
  ProfileAgreement profiles = {};
  std::vector<StuckChain> stuck = {};
};

/// Whether the draws meet the stopping criteria and the chains agree on the profiles and, if not, what falls short and
/// what to do. It finds spare threads through `parallel_for`.
[[nodiscard]] Verdict judge(const Posterior& posterior);

}  // namespace codonbayes
