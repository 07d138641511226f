#include "profile_mixture.hpp"

#include <algorithm>
#include <cmath>

#include "allocation.hpp"
#include "codonbayes/core/error.hpp"
#include "profile_moves.hpp"
#include "profile_sharpness.hpp"
#include "profile_stretch.hpp"

namespace codonbayes {
namespace {

// Sites pass between large components by a slow random walk, so longer alignments get more sweeps for their histories.
// So do larger trees, since histories cost in proportion to the nodes, and sweeps to the candidate profiles.
double usual_sweeps(const Settings& settings, const Dataset& data) {
  const double root_of_sites = std::sqrt(data.alignment.sites);
  double candidates = 5 * root_of_sites;
  if (const long cut = std::get<long>(settings.at("max-components")); cut > 0)
    candidates = std::min(candidates, static_cast<double>(cut));
  return 0.6 * root_of_sites * std::pow(data.tree.size() / candidates, 0.25);
}

}  // namespace

ProfileMixture::ProfileMixture(Declarations& declared, const Settings& settings, const Dataset& data)
    : partition_(PartitionPrior::make(declared, settings)),
      base_(declared, settings),
      allocation_(data.alignment.sites),
      usual_sweeps_(usual_sweeps(settings, data)) {
  declared.dimension("component", {});
  declared.derived_scalar({"components", "number of occupied components", "", {}, Monitor::kSupporting},
                          [this] { return columns(); });

  const auto get_allocation = [this] { return vector_of<double>(allocation_); };
  declared.thinned({"allocation", "each site's component, from 0", "", {"site"}}, get_allocation);
  declared.hidden("allocation", get_allocation,
                  [this](const std::vector<double>& saved) { allocation_ = vector_of<int>(saved); });

  declared.thinned({.name = "profiles",
                    .description = "amino-acid profile",
                    .dimensions = {"component", "amino_acid"},
                    .indexed_by = "allocation",
                    .table = "profiles"},
                   [this] {
                     std::vector<double> values = flat_log_profiles();
                     for (double& value : values) value = std::exp(value);
                     return values;
                   });
  declared.hidden(
      "log_profiles", [this] { return flat_log_profiles(); },
      [this](const std::vector<double>& saved) {
        log_fitness_.assign(kAminoAcids, static_cast<int>(saved.size()) / kAminoAcids);
        for (int i = 0; i < std::ssize(saved); ++i)
          log_fitness_[i % kAminoAcids][i / kAminoAcids] = static_cast<float>(saved[i]);
      });
}

AminoAcidVector ProfileMixture::log_profile(int column) const {
  AminoAcidVector values;
  for (int a = 0; a < kAminoAcids; ++a) values[a] = log_fitness_[a][column];
  return values;
}

std::vector<double> ProfileMixture::flat_log_profiles() const {
  std::vector<double> values;
  for (int column = 0; column < columns(); ++column) {
    const AminoAcidVector profile = log_profile(column);
    values.insert(values.end(), profile.begin(), profile.end());
  }
  return values;
}

void ProfileMixture::declare_by_column(Declarations& declared, const std::string& name, const std::string& description,
                                       Declarations::Getter getter) const {
  declared.thinned({.name = "component_" + name,
                    .description = description,
                    .dimensions = {"component"},
                    .indexed_by = "allocation",
                    .table = "sites",
                    .column = name},
                   std::move(getter));
}

// Chains start in turn from too few components and from too many, so that they agree only once both have found the
// number. The profiles start mild, so that the first histories are possible whatever the base.
void ProfileMixture::start(std::uint64_t chain, Stream& stream) {
  base_.start(stream);
  const int many = static_cast<int>(8 * std::sqrt(allocation_.size()));
  const int components = partition_->start(chain % 2 == 0 ? 2 : many);
  for (int& component : allocation_) component = stream.below(components);
  candidates_.assign(kAminoAcids, components);
  for (int a = 0; a < kAminoAcids; ++a) stream.fill_log_gamma(2, candidates_.row(a));
  keep_occupied();
}

void ProfileMixture::draw_from_prior(Stream& stream) {
  base_.draw_from_prior(stream);
  allocation_ = partition_->draw_from_prior(static_cast<int>(allocation_.size()), stream);
  candidates_.assign(kAminoAcids, *std::ranges::max_element(allocation_) + 1);
  base_.draw_profiles(0, candidates_, stream);
  keep_occupied();
}

int ProfileMixture::sweeps_in_round(double effort) const {
  return std::clamp(static_cast<int>(std::lround(effort * usual_sweeps_)), 3, 40);
}

void ProfileMixture::end_round(const SiteStatistics& sites, const CodonMutation& mutation, Stream& stream) {
  partition_->forget_weights();
  sites.sum_by(allocation_, columns(), totals_);
  stretch_unvisited(totals_, mutation, sites.levels(), stream, base_, log_fitness_);
}

// With few substitutions, sharp profiles in many groups explain the sites as well as flat ones do, but any one
// partition allows only a narrow range. So the partition is summed out, and must be drawn next.
bool ProfileMixture::resharpen(const SiteStatistics& sites, const CodonMutation& mutation,
                               std::span<const float> log_weights, Stream& stream) {
  constexpr double kShareOfSweeps = 0.15;
  constexpr double kMostChangesPerSite = 0.5;
  const double changes = sites.nonsynonymous();
  if (!base_.concentration_is_free() || changes > kMostChangesPerSite * sites.sites()) return false;
  if (stream.uniform() > kShareOfSweeps) return false;
  const auto log_likelihood = [&](const FloatMatrix& log_fitness) {
    tabulate_fitness(mutation, sites.levels(), log_fitness, table_);
    return log_density_over_allocations(sites, table_, log_weights, allocation_);
  };
  move_sharpness(log_likelihood, 1 / std::sqrt(20 + changes / 2), stream, base_, candidates_);
  return true;
}

std::vector<float> ProfileMixture::draw_candidates(Stream& stream) {
  std::vector<float> log_weights = partition_->draw_candidates(column_sizes(), stream);
  candidates_.assign(kAminoAcids, static_cast<int>(log_weights.size()));
  for (int a = 0; a < kAminoAcids; ++a) std::ranges::copy(log_fitness_.row(a), candidates_[a]);
  base_.draw_profiles(columns(), candidates_, stream);
  return log_weights;
}

void ProfileMixture::allocate(const SiteStatistics& sites, const CodonMutation& mutation, OmegaChoice omegas,
                              Randomness& random) {
  const StrengthLevels& levels = sites.levels();
  Stream stream = random.stream();
  const std::vector<float> log_weights = draw_candidates(stream);
  // The first two ways of allocating are steps from the old allocation, so they cannot follow its being summed out.
  const bool may_step = !resharpen(sites, mutation, log_weights, stream);
  tabulate_fitness(mutation, levels, candidates_, table_);
  if (may_step && !omegas.values.empty()) {
    draw_allocation_and_classes(sites, table_, log_weights, omegas, random.family(), allocation_);
  } else if (const SiteStatistics* const rough = may_step ? sites.rough() : nullptr) {
    tabulate_fitness(mutation, rough->levels(), candidates_, rough_table_);
    std::vector<int> proposed = allocation_;
    draw_allocation(*rough, rough_table_, log_weights, random.family(), proposed);
    correct_allocation(sites, table_, rough_table_, proposed, random.family(), allocation_);
  } else {
    draw_allocation(sites, table_, log_weights, random.family(), allocation_);
  }
  keep_occupied();
}

void ProfileMixture::move_columns(const SiteStatistics& sites, const CodonMutation& mutation, Randomness& random) {
  Stream stream = random.stream();
  sites.sum_by(allocation_, columns(), totals_);
  move_profiles(totals_, mutation, sites.levels(), base_, random.family(), log_fitness_);
  base_.update(log_fitness_, stream);
}

void ProfileMixture::require_fixed() const {
  throw InputError({"--profiles"}, "profiles has no value", "give each site's profile with --profiles FILE");
}

double ProfileMixture::log_density_if_scaled(double log_factor) const {
  return base_.log_density_if_scaled(scaled(log_factor), (kAminoAcids - 1) * columns(), log_factor);
}

void ProfileMixture::scale(double log_factor) {
  log_fitness_ = scaled(log_factor);
  base_.scale(log_factor);
}

FloatMatrix ProfileMixture::scaled(double log_factor) const {
  FloatMatrix log_fitness = log_fitness_;
  const auto factor = static_cast<float>(std::exp(log_factor));
  for (float& value : log_fitness.all()) value *= factor;
  normalise_profiles(log_fitness);
  return log_fitness;
}

void ProfileMixture::keep_occupied() {
  const std::vector<int> kept = partition_->keep_occupied(allocation_);
  log_fitness_.assign(kAminoAcids, static_cast<int>(kept.size()));
  for (int a = 0; a < kAminoAcids; ++a) {
    std::ranges::transform(kept, log_fitness_[a], [&](int candidate) { return candidates_[a][candidate]; });
  }
  normalise_profiles(log_fitness_);
}

}  // namespace codonbayes
