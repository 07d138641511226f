#pragma once

#include <functional>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/histories.hpp"
#include "codonbayes/phylo/likelihood.hpp"

namespace codonbayes {

/// The alignment with a substitution history for every site, and the likelihoods that go with it.
class AugmentedData {
 public:
  /// `processes` gives the model's rates at its current parameters.
  AugmentedData(Declarations& declared, const Tree& tree, const Dataset& data,
                std::function<SiteProcesses()> processes);

  [[nodiscard]] const Histories& histories() const { return histories_; }
  [[nodiscard]] Histories& histories() { return histories_; }
  [[nodiscard]] double log_likelihood() const { return sum_over_sites(Precision::kFull); }

  /// One iteration: rounds of `update_parameters`, between which the histories are stirred and after which they are
  /// redrawn. Beside a dear update, redrawing adds little time, and it then takes the place of stirring.
  void iterate(bool adapting, Randomness& random, const std::function<void()>& update_parameters,
               bool update_is_dear = false);
  /// Also computes `lnL_capped`.
  void redraw(bool adapting, Randomness& random);
  /// Takes the histories with which the alignment was simulated.
  void adopt(std::vector<History> histories, Randomness& random);

 private:
  /// Moves the histories in whichever way gives the most for its cost.
  void stir(Randomness& random);
  [[nodiscard]] double sum_over_sites(Precision precision) const;

  std::function<SiteProcesses()> processes_;
  SiteTrees trees_;
  Histories histories_;
  double capped_log_likelihood_ = 0;
  double proposed_ = 0;
  std::vector<double> accepted_;
};

}  // namespace codonbayes
