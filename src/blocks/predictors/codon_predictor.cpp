#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/blocks/predictors.hpp"
#include "codonbayes/numeric/special.hpp"
#include "codonbayes/process/fixation.hpp"
#include "mixture_predictor.hpp"
#include "site_choices.hpp"
#include "tree_averages.hpp"

namespace codonbayes {
namespace {

using LogProfiles = std::vector<AminoAcidVector>;

LogProfiles logs_of_profiles(std::span<const double> values) {
  LogProfiles profiles(values.size() / kAminoAcids);
  for (std::size_t at = 0; at < values.size(); ++at)
    profiles[at / kAminoAcids][at % kAminoAcids] = std::max(kLeastLogProfile, std::log(values[at]));
  return profiles;
}

std::shared_ptr<const std::vector<float>> as_rows(const LogProfiles& profiles) {
  auto rows = std::make_shared<std::vector<float>>();
  for (const AminoAcidVector& profile : profiles) rows->insert(rows->end(), profile.begin(), profile.end());
  return rows;
}

/// A stored state, as the values of the blocks.
struct CodonValues {
  CodonMutation mutation;
  std::vector<double> lengths;
  BranchEffects effects;
  LogProfiles profiles;
  std::vector<int> site_column;
  StoredOmegas omegas;
  bool is_flat;

  /// Without terms. A group is a place in `profiles` times the number of `factors`, plus a place in those.
  [[nodiscard]] SiteMixture mixture(const std::vector<double>& factors) const {
    const auto selection = [profiles = profiles, factors](std::size_t group) {
      return Selection{profiles[group / factors.size()], {.omega = factors[group % factors.size()]}};
    };
    SiteProcesses processes = effects.processes(mutation, {}, selection, {});
    return {{}, std::move(processes.branch_class), lengths, std::move(processes.fill)};
  }

  [[nodiscard]] SiteMixture own_mixture() const {
    SiteMixture own = mixture(omegas.values);
    for (int site = 0; site < std::ssize(site_column); ++site)
      own.terms.push_back({site, site_column[site] * static_cast<int>(omegas.values.size()) + omegas.site_class[site]});
    return own;
  }
};

void add_terms(int site, std::span<const SiteChoice> profiles, const OmegaChoices& omegas, SiteMixture& mixture) {
  if (profiles.empty()) return;
  for (const SiteChoice& omega : omegas.of_site(site)) {
    for (const auto& [place, log_weight] : profiles) {
      mixture.terms.push_back(
          {site, place * static_cast<int>(omegas.values.size()) + omega.place, log_weight + omega.log_weight});
    }
  }
}

/// Drops the components under which one of the site's amino acids is vastly rarer than any is under the site's own,
/// even where selection is weakest. They would add nothing, and their rates would make them the dearest by far.
void drop_hopeless(const CodonValues& values, int site, std::span<const int> amino_acids,
                   std::vector<SiteChoice>& choices) {
  constexpr double kLeastLogOdds = -20;
  const double least_size =
      strength_of(values.effects.effect, *std::ranges::min_element(values.effects.log_values)).population_size;
  const auto rarest = [&](int column) {
    double least = 0;
    for (const int a : amino_acids) least = std::min(least, values.profiles[column][a]);
    return least;
  };
  const double limit = rarest(values.site_column[site]) + kLeastLogOdds / least_size;
  std::erase_if(choices, [&](const SiteChoice& choice) { return rarest(choice.place) < limit; });
}

class CodonPredictor final : public MixturePredictor {
 public:
  CodonPredictor(const Dataset& data, const Settings& settings, const Branches& branches)
      : MixturePredictor(branches.reported_tree(), data), graph_(data.code), effect_(branches.effects().effect) {
    if (const auto cut = settings.find("max-components"); cut != settings.end())
      most_components_ = std::get<long>(cut->second);
    if (data.profiles.size() != data.alignment.sites) return;
    for (const Profile& profile : data.profiles) measured_.push_back(logs_of_profiles(profile).front());
    measured_rows_ = as_rows(measured_);
  }

  [[nodiscard]] std::vector<double> site_log_likelihoods(const StoredState& state) const override {
    CodonValues values = values_at(state);
    const OmegaChoices omegas = values.omegas.choices(state, most_components_);
    if (!values.is_flat && measured_.empty()) return sum_over_components(state, std::move(values), omegas);
    SiteMixture mixture = values.mixture(omegas.values);
    for (int site = 0; site < trees().sites(); ++site)
      add_terms(site, {{{values.site_column[site], 0}}}, omegas, mixture);
    return mixture_log_likelihoods(trees(), mixture);
  }

  [[nodiscard]] SiteFitness site_fitness(const StoredState& state) const override {
    const CodonValues values = values_at(state);
    if (values.is_flat) return {};
    return {measured_.empty() ? as_rows(values.profiles) : measured_rows_, values.site_column,
            typical_strength(values.effects, values.lengths).population_size};
  }

  [[nodiscard]] std::vector<FitnessEffect> fitness_effects(const StoredState& state) const override {
    const CodonValues values = values_at(state);
    if (values.is_flat) return {};
    std::vector<double> sites(values.profiles.size());
    std::vector<double> omega_sums(values.profiles.size());
    for (int site = 0; site < trees().sites(); ++site) {
      ++sites[values.site_column[site]];
      omega_sums[values.site_column[site]] += values.omegas.values[values.omegas.site_class[site]];
    }
    constexpr int kMostSizes = 8;
    const std::vector<TreePart> parts = parts_of_tree(values.effects, values.lengths, kMostSizes);
    std::vector<FitnessEffect> effects;
    effects.reserve(parts.size() * sites.size() * graph_.pair_count());
    for (const auto& [strength, share] : parts) {
      for (std::size_t column = 0; column < sites.size(); ++column) {
        add_effects(values.mutation, values.profiles[column], strength.population_size, share * sites[column],
                    share * omega_sums[column], effects);
      }
    }
    return effects;
  }

 private:
  /// Those of `sites` sites that have this profile and are at equilibrium at this size.
  void add_effects(const CodonMutation& mutation, const AminoAcidVector& profile, double size, double sites,
                   double omega_sum, std::vector<FitnessEffect>& effects) const {
    const double best = *std::ranges::max_element(profile);
    AminoAcidVector fitness;
    std::ranges::transform(profile, fitness.begin(), [&](double value) { return std::exp(size * (value - best)); });
    const double total = std::inner_product(fitness.begin(), fitness.end(), mutation.amino_acid_weights.begin(), 0.0);
    for (int pair = 0; pair < graph_.pair_count(); ++pair) {
      const auto [from, to] = graph_.pairs()[pair];
      const double selection = size * (profile[to] - profile[from]);
      const double flow = fitness[from] * mutation.pair_flow[pair] / total;
      // At equilibrium a change is fixed as often as its reverse, which is the pair before an odd one.
      const double fixed = pair % 2 == 1 ? effects.back().substitutions : omega_sum * flow * fixation_factor(selection);
      effects.push_back({selection, sites * flow, fixed});
    }
  }

  [[nodiscard]] SiteMixture given(const StoredState& state) const override { return values_at(state).own_mixture(); }

  [[nodiscard]] CodonValues values_at(const StoredState& state) const {
    Gtr gtr{};
    std::ranges::copy(state.at("nucleotide_frequencies"), gtr.frequencies.begin());
    std::ranges::copy(state.at("exchangeabilities"), gtr.exchangeabilities.begin());
    const std::span<const double> sampled = state.find("profiles");
    CodonValues values{{graph_, gtr},
                       by_node(state, "branch_length"),
                       effects_at(state),
                       measured_,
                       std::vector<int>(trees().sites()),
                       {state, trees().sites()},
                       sampled.empty() && measured_.empty()};
    if (values.is_flat) {
      values.profiles.resize(1);
    } else if (sampled.empty()) {
      std::iota(values.site_column.begin(), values.site_column.end(), 0);
    } else {
      values.profiles = logs_of_profiles(sampled);
      values.site_column = vector_of<int>(state.at("allocation"));
    }
    return values;
  }

  [[nodiscard]] BranchEffects effects_at(const StoredState& state) const {
    const bool of_size = effect_ == Effect::kPopulationSize;
    const std::span<const double> of_nodes = state.find(of_size ? "log_ne" : "log_omega");
    if (of_nodes.empty()) return {effect_, std::vector<double>(trees().nodes())};
    std::vector<double> log_values = by_node(state, of_size ? "branch_ne" : "branch_omega");
    for (double& value : log_values) value = std::log(value);
    log_values[0] = of_nodes.front();
    return {effect_, std::move(log_values)};
  }

  [[nodiscard]] std::vector<int> amino_acids_at(int site) const {
    std::vector<int> found;
    for (const auto& [codon, tips] : trees().observed(site)) {
      const int amino_acid = graph_.code().amino_acid(codon);
      if (std::ranges::count(found, amino_acid) == 0) found.push_back(amino_acid);
    }
    return found;
  }

  /// For each site the components that it could join, those first that suit a history of it best. That history may pass
  /// through an amino acid that others avoid, so only those at the tips can rule a component out.
  [[nodiscard]] std::vector<std::vector<SiteChoice>> rank_components(const CodonValues& values, const Seating& seating,
                                                                     Randomness& random) const {
    constexpr double kMildest = -6;
    constexpr double kRoughTolerance = 0.02;
    constexpr double kLeastForHistories = -25;  // Every site then has one, in any range of precision.
    CodonValues floored = values;
    for (AminoAcidVector& profile : floored.profiles) {
      for (double& value : profile) value = std::max(value, kLeastForHistories);
    }
    const SiteMixture own = floored.own_mixture();
    Histories histories(trees());
    histories.redraw(own.processes(own.terms), random.family());
    SiteStatistics statistics(histories, graph_, values.lengths, values.effects, kRoughTolerance);
    std::vector<double> omegas;
    for (const int one : values.omegas.site_class) omegas.push_back(values.omegas.values[one]);
    statistics.set_omegas(omegas);

    const int components = static_cast<int>(values.profiles.size());
    FloatMatrix mild(kAminoAcids, components);
    for (int column = 0; column < components; ++column) {
      for (int a = 0; a < kAminoAcids; ++a)
        mild[a][column] = static_cast<float>(std::max(kMildest, values.profiles[column][a]));
    }
    FloatMatrix table;
    tabulate_fitness(values.mutation, statistics.levels(), mild, table);

    std::vector<std::vector<SiteChoice>> ranked(trees().sites());
    for (int site = 0; site < trees().sites(); ++site) {
      std::vector<double> scores(components);
      for (const auto& [row, value] : statistics.of(site)) {
        for (int column = 0; column < components; ++column) scores[column] += value * table[row][column];
      }
      ranked[site] = seating.shared(site);
      const std::vector<int> amino_acids = amino_acids_at(site);
      drop_hopeless(values, site, amino_acids, ranked[site]);
      for (const auto& [column, log_weight] : ranked[site]) {
        scores[column] += log_weight;
        for (const int a : amino_acids) scores[column] += values.profiles[column][a] - mild[a][column];
      }
      scores[values.site_column[site]] = INFINITY;
      std::ranges::stable_sort(ranked[site], {}, [&](const SiteChoice& choice) { return -scores[choice.place]; });
    }
    return ranked;
  }

  // Most components add nothing to a site's sum. They are taken in rounds, the likeliest first, until a whole round
  // makes no difference.
  [[nodiscard]] std::vector<double> sum_over_components(const StoredState& state, CodonValues values,
                                                        const OmegaChoices& omegas) const {
    constexpr std::size_t kRound = 8;
    constexpr double kNegligible = -7;
    Randomness random = randomness(state, 1);
    const double concentration = state.scalar("dp_concentration");
    const bool has_base = !state.find("base_centre").empty();
    const Seating seating =
        has_base ? Seating(values.site_column, concentration, most_components_)
                 : Seating::among_given(values.site_column, concentration, static_cast<int>(values.profiles.size()));
    std::vector<std::vector<SiteChoice>> ranked = rank_components(values, seating, random);
    SiteMixture shared = values.mixture(omegas.values);
    std::vector<double> sums = has_base ? sum_over_new(state, std::move(values), seating, omegas, random.family())
                                        : std::vector<double>(trees().sites(), -INFINITY);
    for (std::size_t first = 0; first == 0 || !shared.terms.empty(); first += kRound) {
      shared.terms.clear();
      for (int site = 0; site < trees().sites(); ++site) {
        const std::span<const SiteChoice> all = ranked[site];
        if (first < all.size())
          add_terms(site, all.subspan(first, std::min(kRound, all.size() - first)), omegas, shared);
      }
      const std::vector<double> added = mixture_log_likelihoods(trees(), shared);
      for (int site = 0; site < trees().sites(); ++site) {
        if (added[site] < sums[site] + kNegligible) ranked[site].clear();
        if (added[site] > -INFINITY) sums[site] = log_sum_exp(std::array{sums[site], added[site]});
      }
    }
    return sums;
  }

  [[nodiscard]] std::vector<double> sum_over_new(const StoredState& state, CodonValues values, const Seating& seating,
                                                 const OmegaChoices& omegas, const StreamFamily& streams) const {
    AminoAcidVector shapes;
    std::ranges::copy(state.at("base_centre"), shapes.begin());
    for (double& shape : shapes) shape *= state.scalar("base_concentration");
    const LogProfiles occupied = std::exchange(values.profiles, {});
    std::vector<std::vector<SiteChoice>> choices(trees().sites());
    for (int site = 0; site < trees().sites(); ++site) {
      const double of_new = seating.log_weight_of_new(site);
      if (std::isinf(of_new)) continue;
      Stream stream = streams.at(site);
      const AminoAcidVector* const own = seating.is_alone(site) ? &occupied[values.site_column[site]] : nullptr;
      choices[site] = draw_new_profiles(shapes, amino_acids_at(site), own, stream, values.profiles);
      for (SiteChoice& choice : choices[site]) choice.log_weight += of_new;
    }
    SiteMixture mixture = values.mixture(omegas.values);
    for (int site = 0; site < trees().sites(); ++site) add_terms(site, choices[site], omegas, mixture);
    return mixture_log_likelihoods(trees(), mixture);
  }

  CodonGraph graph_;
  Effect effect_;
  long most_components_ = 0;
  LogProfiles measured_;
  std::shared_ptr<const std::vector<float>> measured_rows_;
};

}  // namespace

std::unique_ptr<Predictor> make_codon_predictor(const Dataset& data, const Settings& settings,
                                                const Branches& branches) {
  return std::make_unique<CodonPredictor>(data, settings, branches);
}

}  // namespace codonbayes
