#pragma once

#include <span>
#include <vector>

#include "codonbayes/core/fitted_sites.hpp"
#include "codonbayes/phylo/dense_sites.hpp"

namespace codonbayes {

/// The transition probabilities of each branch in each class of sites. A mixture of codon models has thousands of these
/// matrices, so they are in single precision.
class BranchTransitions {
 public:
  explicit BranchTransitions(const DensePart& part);

  /// P(from, to) is at [to][from].
  [[nodiscard]] const FloatMatrix& at(int site_class, int node) const { return matrices_[site_class * nodes_ + node]; }

 private:
  std::size_t nodes_;
  std::vector<FloatMatrix> matrices_;
};

/// Reconstructs one site after another. Its states are those of the mixture.
class SiteAncestors {
 public:
  SiteAncestors(const Tree& tree, const DenseMixture& mixture, const BranchTransitions& transitions);

  /// `allowed` has, for each tip, a bit for each state that it may have; the other nodes' are not read.
  void reconstruct(std::span<const CodonSet> allowed);

  DoubleMatrix marginal;  ///< By node, and then by state.
  std::vector<int> joint;
  std::vector<double> end_probabilities;
  Ancestors::Site summary{};

 private:
  /// What the data below each node say of the state at the foot of its branch and at the top, each row on any scale.
  struct Messages {
    FloatMatrix foot;
    FloatMatrix top;
    double log_weight = 0;  ///< Of the class together with the data.
  };

  void pass_up(int site_class, bool maximise, Messages& messages) const;
  void pass_down(int site_class, double share);
  /// For each class, the factor by which its best completion falls if `node` takes `state`.
  void narrow(int node, int state, std::span<const double> before, std::span<double> after) const;
  /// Takes the best states of one class, and returns their probability, on the scale of `bounds`.
  double follow_class(int site_class, std::span<const double> bounds);
  void search_joint(double log_likelihood);
  void complete_joint();

  const Tree& tree_;
  std::vector<int> ends_;
  const DenseMixture& mixture_;
  const BranchTransitions& transitions_;
  int states_;
  int classes_;
  std::span<const CodonSet> allowed_;
  std::vector<bool> has_data_;
  std::vector<int> searched_;  ///< The inner nodes with data below them, from the root on.
  std::vector<Messages> sums_;
  std::vector<Messages> maxima_;
  DoubleMatrix posterior_;
};

}  // namespace codonbayes
