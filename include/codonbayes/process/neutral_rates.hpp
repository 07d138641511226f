#pragma once

#include <array>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/process/mutation.hpp"

namespace codonbayes {

/// For each position of a codon, the frequencies of A, C, G and T.
using PositionFrequencies = std::array<std::array<double, kNucleotides>, 3>;
/// In the order of `Gtr::kPairs`.
using Exchangeabilities = std::array<double, Gtr::kPairs.size()>;

// Observed frequencies. An ambiguous codon is shared among its meanings in proportion to the estimates, and an
// alignment of gaps gives equal frequencies.
[[nodiscard]] CodonVector<double> observed_codon_frequencies(const Alignment& alignment, const GeneticCode& code);
/// If `pooled`, the three positions get the same frequencies.
[[nodiscard]] PositionFrequencies observed_position_frequencies(const Alignment& alignment, const GeneticCode& code,
                                                                bool pooled);

/// The products over the positions, scaled to sum to 1 over the sense codons.
[[nodiscard]] CodonVector<double> codon_frequencies(const PositionFrequencies& positions, const GeneticCode& code);

/// The frequencies whose products, once the stops are left out, have the observed ones (CF3x4; Kosakovsky Pond,
/// Delport, Muse and Scheffler 2010).
[[nodiscard]] PositionFrequencies corrected_for_stops(const PositionFrequencies& observed, const GeneticCode& code);

/// A reversible codon process at omega = 1, on any scale. Omega multiplies the non-synonymous part, and alpha the
/// other.
struct NeutralRates {
  CodonVector<double> frequencies{};
  RateTable synonymous{};
  RateTable nonsynonymous{};

  [[nodiscard]] RateTable at(double omega, double alpha = 1) const;
  /// The mean rate of a part at equilibrium.
  [[nodiscard]] double flow(const RateTable& part) const;
};

/// Rates in proportion to the frequency of the target codon (Goldman and Yang 1994).
[[nodiscard]] NeutralRates goldman_yang_rates(const CodonGraph& graph, const Exchangeabilities& exchange,
                                              const CodonVector<double>& frequencies);

/// Rates in proportion to the frequency of the target nucleotide (Muse and Gaut 1994), times the fixation factor of the
/// codons' fitnesses (Yang and Nielsen 2008).
[[nodiscard]] NeutralRates muse_gaut_rates(const CodonGraph& graph, const Exchangeabilities& exchange,
                                           const PositionFrequencies& positions,
                                           const CodonVector<double>& fitness = {});

/// The classes of sites in a model of omega. Each has an omega on each class of branches.
struct ClassTable {
  struct SiteClass {
    double weight;
    std::vector<int> omega;  ///< For each class of branches, a place in `omegas`.
  };

  std::vector<double> omegas;
  std::vector<SiteClass> sites;
  /// Equally likely synonymous rates of mean 1. The places in `omegas`, and those in `sites`, go through them in turn.
  std::vector<double> alphas = {1};

  [[nodiscard]] double alpha(std::size_t place) const { return alphas[place % alphas.size()]; }
  [[nodiscard]] RateTable rates_at(const NeutralRates& rates, std::size_t place) const {
    return rates.at(omegas[place], alpha(place));
  }
  /// Splits each class of sites by the synonymous rates.
  [[nodiscard]] ClassTable split_by(const std::vector<double>& rates) const;

  /// For each class of branches, the substitutions per codon in a unit of time, over all classes of sites.
  [[nodiscard]] std::vector<double> mean_rates(const NeutralRates& rates) const;
};

}  // namespace codonbayes
