#include "codonbayes/blocks/nucleotide_mutation.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/laplace.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "gtr_posterior.hpp"

namespace codonbayes {
namespace {

/// The log ratios of each simplex to its last element. Those of the frequencies come first.
std::vector<double> to_log_ratios(const Gtr& gtr) {
  std::vector<double> ratios;
  for (const std::span<const double> simplex :
       {std::span<const double>(gtr.frequencies), std::span<const double>(gtr.exchangeabilities)}) {
    for (const double value : simplex.first(simplex.size() - 1)) ratios.push_back(std::log(value / simplex.back()));
  }
  return ratios;
}

Gtr from_log_ratios(std::span<const double> ratios) {
  Gtr gtr{};
  for (const std::span<double> simplex :
       {std::span<double>(gtr.frequencies), std::span<double>(gtr.exchangeabilities)}) {
    double total = simplex.back() = 1;
    for (std::size_t i = 0; i + 1 < simplex.size(); ++i) total += simplex[i] = std::exp(ratios[i]);
    for (double& value : simplex) value /= total;
    ratios = ratios.subspan(simplex.size() - 1);
  }
  return gtr;
}

/// False if the histories leave the posterior too far from normal.
bool overrelax(GtrPosterior& posterior, Gtr& gtr, Stream& stream) {
  constexpr double kLeastCount = 5;
  if (*std::ranges::min_element(posterior.counts().exchangeabilities) < kLeastCount) return false;
  std::vector<double> ratios = to_log_ratios(gtr);
  const auto log_density = [&](std::span<const double> at) {
    return posterior.log_density_of_ratios(from_log_ratios(at));
  };
  if (!overrelax_about_mode(log_density, to_log_ratios(posterior.guess()), ratios, stream)) return false;
  gtr = from_log_ratios(ratios);
  return true;
}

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
  // Mutation away from a nucleotide gets faster without bound as the others' frequencies fall.
  constexpr double kLeastFixedFrequency = 1e-3;
  if (!frequencies_are_free_ && *std::ranges::min_element(gtr_.frequencies) < kLeastFixedFrequency) {
    throw InputError({"--set nucleotide_frequencies"}, "a frequency is below 0.001", "give each at least that share");
  }
}

void NucleotideMutation::require_fixed() const {
  std::vector<Fault> faults;
  const auto lacks = [&](const std::string& name, const std::string& values) {
    const Location where{"--set"};
    faults.push_back({where, name + " has no value", "add --set " + name + "=" + values});
  };
  if (frequencies_are_free_) lacks("nucleotide_frequencies", "A,C,G,T");
  if (exchangeabilities_are_free_) lacks("exchangeabilities", "AC,AG,AT,CG,CT,GT");
  if (!faults.empty()) throw InputError(faults);
}

void NucleotideMutation::draw(double frequency_shape, double exchangeability_shape, Stream& stream) {
  if (frequencies_are_free_) stream.fill_dirichlet(frequency_shape, gtr_.frequencies);
  if (exchangeabilities_are_free_) stream.fill_dirichlet(exchangeability_shape, gtr_.exchangeabilities);
}

void NucleotideMutation::update(const SiteStatistics& sites, const SiteProfiles& profiles, Stream& stream) {
  if (!frequencies_are_free_ && !exchangeabilities_are_free_) return;
  Gtr prior{};
  prior.frequencies.fill(frequency_shape_);
  prior.exchangeabilities.fill(exchangeability_shape_);
  GtrPosterior posterior(prior, sites, profiles, process());

  // Overrelaxation is the faster, but only steps find their way in from far out.
  constexpr double kShareOfSteps = 0.15;
  const bool all_are_free = frequencies_are_free_ && exchangeabilities_are_free_;
  if (all_are_free && stream.uniform() > kShareOfSteps && overrelax(posterior, gtr_, stream)) return;
  Metropolis chain(stream, [&] { return posterior.log_density(gtr_); });
  for (int round = 0; round < 10; ++round) {
    if (frequencies_are_free_) transfer_round(chain, gtr_.frequencies, posterior.counts().frequencies, stream);
    if (exchangeabilities_are_free_)
      transfer_round(chain, gtr_.exchangeabilities, posterior.counts().exchangeabilities, stream);
  }
}

}  // namespace codonbayes
