#pragma once

// Models of omega under MG and HKY85, from their definitions.

#include <cmath>
#include <map>
#include <tuple>

#include "small_fits.hpp"
#include "support/dense_reference.hpp"

namespace codonbayes::dense {

struct SiteClass {
  double weight;
  std::array<double, 2> omega;  ///< By mark.
  double alpha = 1;
};

inline const std::vector<SiteClass> kBranchSiteClasses{
    {0.6, {0.1, 0.1}}, {0.2, {1, 1}}, {0.15, {0.1, 4}}, {0.05, {1, 4}}};

/// The small gene with the mutation parameters of `OmegaTree`.
inline Analysis analysis(const std::string& model, Arrays fixed, Settings settings = {}) {
  fixed.insert({{"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}}, {"kappa", {2}}});
  settings["rate-form"] = std::string("mg");
  return analysis_of(model, small_gene(), std::move(settings), std::move(fixed));
}

/// Factors on the synonymous and non-synonymous rates that leave the diagonal alone. A likelihood with them is the
/// generating function of the two counts.
using Tilt = std::array<double, 2>;

class OmegaTree {
 public:
  /// The tree's lengths are in substitutions per codon under `fitted`.
  OmegaTree(const Dataset& data, const std::vector<SiteClass>& fitted)
      : data_(data), neutral_{data.code, {0.1, 0.2, 0.3, 0.4}, {1, 2, 1, 1, 2, 1}, {}}, root_(equilibrium(neutral_)) {
    for (const int mark : {0, 1}) {
      for (const SiteClass& one : fitted) {
        const Matrix rates = generator(one.omega[mark], one.alpha, {1, 1});
        for (int codon = 0; codon < kCodons; ++codon)
          mean_rates_[mark] -= one.weight * root_[codon] * rates[codon][codon];
      }
    }
  }

  /// By site.
  std::vector<double> likelihoods(const std::vector<SiteClass>& classes, Tilt tilt = {1, 1}) {
    std::vector<double> sums(data_.alignment.sites);
    for (const SiteClass& one : classes) {
      std::vector<Matrix> transitions(1);
      for (int node = 1; node < data_.tree.size(); ++node) transitions.push_back(transition(node, one, tilt));
      for (std::size_t site = 0; site < sums.size(); ++site) {
        sums[site] += one.weight *
                      std::exp(site_log_likelihood(data_.tree, data_.alignment, data_.code, site, root_, transitions));
      }
    }
    return sums;
  }

 private:
  [[nodiscard]] Matrix generator(double omega, double alpha, Tilt tilt) const {
    Matrix matrix{};
    for (int from = 0; from < kCodons; ++from) {
      for (int to = 0; to < kCodons; ++to) {
        const bool synonymous = data_.code.amino_acid(from) == data_.code.amino_acid(to);
        const double rate = mutation_rate(neutral_, from, to) * (synonymous ? alpha : omega);
        matrix[from][to] += rate * tilt[synonymous ? 0 : 1];
        matrix[from][from] -= rate;
      }
    }
    return matrix;
  }

  const Matrix& transition(int node, const SiteClass& one, Tilt tilt) {
    const Node& branch = data_.tree.nodes[node];
    const double omega = one.omega[branch.mark];
    const auto [found, is_new] = transitions_.try_emplace({node, omega, one.alpha, tilt});
    if (is_new)
      found->second =
          exponential(generator(omega, one.alpha, tilt), branch.length.value_or(0) / mean_rates_[branch.mark]);
    return found->second;
  }

  const Dataset& data_;
  Parameters neutral_;
  Vector root_;
  std::array<double, 2> mean_rates_{};
  std::map<std::tuple<int, double, double, Tilt>, Matrix> transitions_;
};

}  // namespace codonbayes::dense
