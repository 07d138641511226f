#include "codonbayes/blocks/nucleotide_mutation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

/// The normalising constants of the root's equilibrium, which tie the nucleotide frequencies to the profiles.
class RootNormalisers {
 public:
  RootNormalisers(const SiteProfiles& profiles, double root_size) : sites_(profiles.column_sizes()) {
    const FloatMatrix& log_fitness = profiles.log_fitness();
    fitness_.resize(log_fitness.columns());
    for (int column = 0; column < log_fitness.columns(); ++column) {
      float best = log_fitness[0][column];
      for (int a = 1; a < kAminoAcids; ++a) best = std::max(best, log_fitness[a][column]);
      for (int a = 0; a < kAminoAcids; ++a) {
        fitness_[column][a] =
            std::exp(std::max(-80.0F, static_cast<float>(root_size) * (log_fitness[a][column] - best)));
      }
    }
  }

  [[nodiscard]] double log_product(const AminoAcidVector& weights) const {
    double sum = 0;
    for (std::size_t column = 0; column < fitness_.size(); ++column) {
      std::array<double, 4> totals{};
      for (int a = 0; a < kAminoAcids; ++a) totals[a % 4] += weights[a] * fitness_[column][a];
      sum += sites_[column] * std::log((totals[0] + totals[1]) + (totals[2] + totals[3]));
    }
    return sum;
  }

 private:
  std::vector<int> sites_;
  std::vector<AminoAcidVector> fitness_;
};

/// Moves mass between neighbours in a random cycle through a simplex, of which `counts` tell how well each is known.
template <typename Chain, std::size_t kSize>
void transfer_round(Chain& chain, std::array<double, kSize>& simplex, const std::array<double, kSize>& counts,
                    Stream& stream) {
  const std::size_t offset = 1 + stream.below(kSize - 1);
  for (std::size_t first = 0; first < kSize; ++first) {
    const std::size_t second = (first + offset) % kSize;
    chain.transfer(simplex[first], simplex[second], std::sqrt(1 / counts[first] + 1 / counts[second]));
  }
}

}  // namespace

std::vector<Option> NucleotideMutation::options() {
  return {
      {"prior-frequency-shape", 1.0, "shape of the symmetric Dirichlet prior on nucleotide frequencies", 0.5},
      {"prior-exchangeability-shape", 1.0, "shape of the symmetric Dirichlet prior on exchangeabilities", 0.5},
  };
}

NucleotideMutation::NucleotideMutation(Declarations& declared, const Settings& settings, const CodonGraph& graph)
    : graph_(graph),
      frequency_shape_(std::get<double>(settings.at("prior-frequency-shape"))),
      exchangeability_shape_(std::get<double>(settings.at("prior-exchangeability-shape"))) {
  declared.dimension("nucleotide", letter_labels(kNucleotideLetters));
  declared.dimension("nucleotide_pair", {"AC", "AG", "AT", "CG", "CT", "GT"});
  frequencies_are_free_ = declared.parameter(
      {"nucleotide_frequencies", "equilibrium frequencies of mutation alone", "", {"nucleotide"}, Monitor::kHeadline},
      gtr_.frequencies, Domain::kSimplex);
  exchangeabilities_are_free_ = declared.parameter(
      {"exchangeabilities", "GTR exchangeabilities, which sum to 1", "", {"nucleotide_pair"}, Monitor::kHeadline},
      gtr_.exchangeabilities, Domain::kSimplex);
}

void NucleotideMutation::require_fixed() const {
  std::vector<Fault> faults;
  if (frequencies_are_free_) {
    faults.push_back({{"--set"}, "nucleotide_frequencies has no value", "add --set nucleotide_frequencies=A,C,G,T"});
  }
  if (exchangeabilities_are_free_) {
    faults.push_back({{"--set"}, "exchangeabilities has no value", "add --set exchangeabilities=AC,AG,AT,CG,CT,GT"});
  }
  if (!faults.empty()) throw InputError(faults);
}

void NucleotideMutation::draw(double frequency_shape, double exchangeability_shape, Stream& stream) {
  if (frequencies_are_free_) stream.fill_dirichlet(frequency_shape, gtr_.frequencies);
  if (exchangeabilities_are_free_) stream.fill_dirichlet(exchangeability_shape, gtr_.exchangeabilities);
}

void NucleotideMutation::update(const SiteStatistics& sites, const SiteProfiles& profiles, const SizeLevels& levels,
                                Stream& stream) {
  if (!frequencies_are_free_ && !exchangeabilities_are_free_) return;
  FloatMatrix totals;
  sites.sum_by(profiles.site_column(), profiles.log_fitness().columns(), totals);
  const NucleotideMatrix exposures =
      nucleotide_exposures(graph_, sites.rows(), totals, profiles.table(process(), levels));
  const RootNormalisers normalisers(profiles, levels.root);

  // A rate is exchangeability times target frequency over a common divisor, so the counts gather into powers of those.
  const NucleotideMatrix& changes = sites.nucleotide_changes();
  std::array<double, kNucleotides> frequency_counts = sites.root_nucleotides();
  std::array<double, Gtr::kPairs.size()> exchangeability_counts{};
  double all_changes = 0;
  for (std::size_t pair = 0; pair < Gtr::kPairs.size(); ++pair) {
    const auto [x, y] = Gtr::kPairs[pair];
    frequency_counts[y] += changes[4 * x + y];
    frequency_counts[x] += changes[4 * y + x];
    exchangeability_counts[pair] = exchangeability_shape_ + changes[4 * x + y] + changes[4 * y + x];
    all_changes += changes[4 * x + y] + changes[4 * y + x];
  }
  for (double& count : frequency_counts) count += frequency_shape_;

  const auto rates_density = [&] {
    const NucleotideMatrix rates = gtr_.rates();
    double density = all_changes * std::log(rates[1] / (gtr_.exchangeabilities[0] * gtr_.frequencies[1]));
    for (std::size_t change = 0; change < rates.size(); ++change) density -= exposures[change] * rates[change];
    return density;
  };
  const auto log_powers = [](const auto& simplex, const auto& counts) {
    double density = 0;
    for (std::size_t i = 0; i < simplex.size(); ++i) density += (counts[i] - 1) * std::log(simplex[i]);
    return density;
  };
  static const int kRounds = getenv("MUT") ? atoi(getenv("MUT")) : 3;
  for (int round = 0; round < kRounds; ++round) {
    if (frequencies_are_free_) {
      Metropolis chain(stream, [&] {
        return rates_density() + log_powers(gtr_.frequencies, frequency_counts) -
               normalisers.log_product(gtr_.amino_acid_weights(graph_.code()));
      });
      transfer_round(chain, gtr_.frequencies, frequency_counts, stream);
    }
    if (exchangeabilities_are_free_) {
      Metropolis chain(stream,
                       [&] { return rates_density() + log_powers(gtr_.exchangeabilities, exchangeability_counts); });
      transfer_round(chain, gtr_.exchangeabilities, exchangeability_counts, stream);
    }
  }
}

}  // namespace codonbayes
