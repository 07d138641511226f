#pragma once

#include <vector>

#include "codonbayes/phylo/mixture_likelihood.hpp"
#include "codonbayes/process/neutral_rates.hpp"

namespace codonbayes {

/// A model of omega at given values.
struct OmegaProcess {
  NeutralRates rates;
  ClassTable classes;
  std::vector<double> times;  ///< By node: the branch's length on the scale of `rates`.
};

/// The derivatives of the log-likelihood by each value of an OmegaProcess. Those by the rates allow for the exit rates.
struct OmegaGradient {
  NeutralRates rates;
  std::vector<double> omegas;
  std::vector<double> alphas;
  std::vector<double> weights;
  std::vector<double> times;

  // The inner products of these derivatives with the values, whose changes are those of the log-likelihood.
  [[nodiscard]] double along(const NeutralRates& values) const;
  [[nodiscard]] double along(const ClassTable& values) const;
};

/// The numbers to expect at a site over the whole tree, given its codons.
struct ExpectedSubstitutions {
  double synonymous = 0;
  double nonsynonymous = 0;
};

/// Serves the sparse rates of codons by dense pruning. Its states are the codons with a positive frequency in `first`.
class OmegaLikelihood {
 public:
  OmegaLikelihood(const Tree& tree, const std::vector<int>& branch_class, const Alignment& alignment,
                  const GeneticCode& code, const OmegaProcess& first, double share = 1);

  [[nodiscard]] const SitePatterns& patterns() const { return dense_.patterns(); }
  /// By state.
  [[nodiscard]] const std::vector<int>& codons() const { return codons_; }
  [[nodiscard]] DenseMixture as_dense(const OmegaProcess& process) const;
  double log_likelihood(const OmegaProcess& process, OmegaGradient* gradient,
                        Arithmetic arithmetic = Arithmetic::kDouble);
  /// A row for each class of sites, with the log-likelihood of each pattern.
  [[nodiscard]] DoubleMatrix class_log_likelihoods(const OmegaProcess& process) const;
  /// By pattern, averaged over the classes of sites by their posterior probabilities.
  [[nodiscard]] std::vector<ExpectedSubstitutions> expected_substitutions(const OmegaProcess& process) const;

 private:
  struct Edge {
    int from;  ///< A state.
    int to;
    int move;
  };

  std::vector<int> codons_;
  std::vector<Edge> edges_;
  MixtureLikelihood dense_;
};

}  // namespace codonbayes
