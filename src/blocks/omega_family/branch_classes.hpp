#pragma once

#include <span>
#include <vector>

#include "codonbayes/parameters/omega_model.hpp"
#include "codonbayes/phylo/omega_statistics.hpp"
#include "length_prior.hpp"
#include "parameter_prior.hpp"

namespace codonbayes {

/// The branches of a model of omega: their times and, if its sites are all alike, the omega of each class of them.
/// A time is the number of substitutions per nucleotide that the branch would have at an omega of 1.
class BranchClasses {
 public:
  /// `values` must outlive this, which writes the omegas there.
  BranchClasses(Declarations& declared, const OmegaModel& model, const Tree& input, const Arrays& fixed,
                const Settings& settings, NamedValues& values);

  /// With one branch for the two at the root, unless their classes differ. All vectors go by its nodes.
  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] std::span<const int> branch_class() const { return branch_class_; }
  [[nodiscard]] std::span<const double> times() const { return times_; }
  /// What the prior says of the logarithm of a factor on all times.
  [[nodiscard]] RateStatistic prior_of_stretch() const;

  /// Brings `values` up to date.
  void refresh();
  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// Takes the tree's lengths as substitutions per codon, at these mean rates of the classes.
  void take_given_lengths(std::span<const double> mean_rates);
  void stretch(double factor);
  /// `histories` are those of `given`.
  void slide_nodes(const ClassedHistories& given, Histories& histories, Stream& stream);
  void update(std::vector<BranchTotals> branches, Stream& stream);

 private:
  struct FreeOmega {
    ScalarPrior prior;
    std::vector<int> nodes;
  };

  /// Also brings the branches' totals and times up to date.
  void update_omega(const FreeOmega& omega, double& coordinate, std::span<BranchTotals> branches, Stream& stream);

  NamedValues& values_;
  Tree tree_;
  std::vector<int> branch_class_;
  std::vector<double> times_;
  LengthPrior prior_;
  std::vector<FreeOmega> omegas_;
  std::vector<double> coordinates_;
};

}  // namespace codonbayes
