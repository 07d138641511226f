#pragma once

#include <array>
#include <vector>

#include "codonbayes/blocks/site_profiles.hpp"
#include "codonbayes/phylo/site_statistics.hpp"
#include "codonbayes/process/mutation.hpp"

namespace codonbayes {

/// The density of the mutation parameters given the histories and the profiles.
class GtrPosterior {
 public:
  /// `prior` holds the shapes of the Dirichlet priors.
  GtrPosterior(const Gtr& prior, const SiteStatistics& sites, const SiteProfiles& profiles,
               const CodonMutation& mutation);

  /// Prior shape plus number of uses, for each parameter.
  [[nodiscard]] const Gtr& counts() const { return counts_; }
  /// Near the mode, from the statistics alone.
  [[nodiscard]] Gtr guess() const;

  /// On the two simplices.
  [[nodiscard]] double log_density(const Gtr& gtr) { return log_density(gtr, -1); }
  /// On the log ratios within each simplex.
  [[nodiscard]] double log_density_of_ratios(const Gtr& gtr) { return log_density(gtr, 0); }

 private:
  [[nodiscard]] double log_density(const Gtr& gtr, double extra_power);
  /// The normalising constants of the root's equilibrium tie the frequencies to the profiles.
  [[nodiscard]] double log_root_normalisers(const Gtr& gtr);

  const GeneticCode& code_;
  Gtr counts_;
  double all_changes_ = 0;
  NucleotideMatrix exposures_{};
  std::vector<int> sites_;
  std::vector<AminoAcidVector> root_fitness_;
  std::array<double, kNucleotides> last_frequencies_{};
  double last_normalisers_ = 0;
};

}  // namespace codonbayes
