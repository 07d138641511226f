#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/phylo/pruning_tree.hpp"
#include "codonbayes/phylo/site_patterns.hpp"

namespace codonbayes {

/// Single precision costs about half as much. It gives seven digits, or on extreme input a value that is not finite.
enum class Arithmetic { kDouble, kSingle };

/// Classes of sites on one tree, each with a rate matrix on each class of branches. All matrices are reversible, with
/// the same positive frequencies of up to 64 states.
struct DenseMixture {
  std::vector<double> frequencies;
  std::vector<DoubleMatrix> generators;
  std::vector<double> weights;                 ///< By class of sites.
  std::vector<std::vector<int>> generator_of;  ///< By class of sites, and then of branches.
  std::vector<double> lengths;                 ///< By node.
};

/// The derivatives of the log-likelihood by each value of a DenseMixture, which hold together for any change that keeps
/// it reversible. Rates of 0 get none, and a class of sites whose generators are 0 adds nothing to theirs.
struct DenseGradient {
  std::vector<double> frequencies;
  std::vector<DoubleMatrix> generators;
  std::vector<double> weights;
  std::vector<double> lengths;
};

/// A row for each symbol of the alignment, with 1 for those of the `states` that it allows.
[[nodiscard]] DoubleMatrix symbol_rows(const Alignment& alignment, const GeneticCode& code,
                                       std::span<const int> states);

/// Pruning with dense matrices, for models in which many sites share each matrix.
class MixtureLikelihood {
 public:
  /// `tip_rows` is as `symbol_rows` gives it. `classes` sizes the work space, and so does the alignment's `share` of
  /// all that are held at once.
  MixtureLikelihood(const Tree& tree, const std::vector<int>& branch_class, const Alignment& alignment,
                    DoubleMatrix tip_rows, int classes, double share = 1);
  MixtureLikelihood(const MixtureLikelihood&) = delete;
  MixtureLikelihood& operator=(const MixtureLikelihood&) = delete;
  ~MixtureLikelihood();

  [[nodiscard]] const SitePatterns& patterns() const { return patterns_; }

  /// One pass up the tree and, for a gradient, one down.
  double log_likelihood(const DenseMixture& mixture, DenseGradient* gradient,
                        Arithmetic arithmetic = Arithmetic::kDouble);

  /// A row for each class, with the log-likelihood of each pattern. The weights are not read.
  [[nodiscard]] DoubleMatrix class_log_likelihoods(const DenseMixture& mixture) const;

  /// A row for each kind of change, with the number to expect on the whole tree at each pattern, given its data. A kind
  /// is a symmetric matrix with 1 for the changes that it has, and otherwise 0.
  [[nodiscard]] DoubleMatrix expected_changes(const DenseMixture& mixture, std::span<const DoubleMatrix> kinds) const;

 private:
  template <typename Real>
  struct Work;

  template <typename Real>
  double evaluate(const DenseMixture& mixture, std::unique_ptr<Work<Real>>& kept, DenseGradient* gradient);
  /// The classes of sites, grouped by their generator on the commonest class of branches.
  [[nodiscard]] std::vector<std::vector<int>> families(const DenseMixture& mixture) const;

  PruningTree tree_;
  DoubleMatrix tip_rows_;
  SitePatterns patterns_;
  std::vector<SubtreePatterns> blocks_;  ///< Runs of patterns, short enough to bound the memory.
  // Each is made when it is first needed.
  std::unique_ptr<Work<double>> in_doubles_;
  std::unique_ptr<Work<float>> in_floats_;
};

}  // namespace codonbayes
