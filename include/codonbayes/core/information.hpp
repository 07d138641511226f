#pragma once

#include <vector>

namespace codonbayes {

/// A cheap guess at the curvature of a log-likelihood, which sets the scales of a fit's steps and tolerances. It is
/// stated in variables of the objective's choice, such as the heights of nodes, in which it is sparse. They may
/// outnumber the coordinates, and the changes of the coordinates follow from theirs.
struct Information {
  struct Term {
    int variable;
    double factor;
  };
  /// A linear function of small changes in the variables.
  using Form = std::vector<Term>;

  int variables = 0;
  std::vector<Form> coordinates = {};
  /// As if the data had measured each of these, independently and with a variance of 1.
  std::vector<Form> measured = {};
  /// These cannot change.
  std::vector<Form> fixed = {};
};

}  // namespace codonbayes
