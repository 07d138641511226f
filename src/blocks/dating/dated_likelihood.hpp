#pragma once

#include <span>

#include "codonbayes/phylo/mixture_likelihood.hpp"
#include "substitution_parameters.hpp"

namespace codonbayes {

/// One partition's likelihood, at the cube roots of the lengths of an unrooted tree and of the substitution parameters.
class DatedLikelihood {
 public:
  /// `share` is that of the partition among all sites.
  DatedLikelihood(const Tree& unrooted, const Alignment& alignment, double share,
                  const SubstitutionParameters& parameters, int partition);

  /// The branch above node i + 1 has coordinate i. Two tips have one branch between them.
  [[nodiscard]] static int length_count(const Tree& unrooted) { return unrooted.size() == 3 ? 1 : unrooted.size() - 1; }

  /// In products of a row and a matrix, for each branch.
  [[nodiscard]] double cost() const;
  double evaluate(std::span<const double> point, std::span<double> gradient);

 private:
  const Tree& tree_;
  const SubstitutionParameters& parameters_;
  int partition_;
  MixtureLikelihood likelihood_;
};

}  // namespace codonbayes
