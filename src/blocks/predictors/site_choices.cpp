#include "site_choices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/special.hpp"
#include "site_omegas/omega_mixture.hpp"

namespace codonbayes {
namespace {

/// Appends the points of a gamma law to `values`. Their range and step suit the sites of this state.
std::vector<SiteChoice> gamma_choices(const StoredState& state, double largest_omega, std::vector<double>& values) {
  constexpr double kLeastLogWeight = -40;
  const GammaLaw law{state.scalar("omega_mean"), 1 / state.scalar("omega_dispersion")};
  const std::span<const double> events = state.at("site_nonsynonymous");
  OmegaLaw grid = law.quadrature(/*most_events=*/8 + *std::ranges::max_element(events) / 2, /*least_omega=*/1e-4,
                                 4 * std::max(law.mean, largest_omega));
  grid.points.insert(grid.points.end(), grid.tail.begin(), grid.tail.end());
  std::vector<SiteChoice> choices;
  double rest = 1;
  for (const auto& [omega, log_weight] : grid.points) {
    if (log_weight < kLeastLogWeight) continue;
    choices.push_back({static_cast<int>(values.size()), log_weight});
    values.push_back(omega);
    rest -= std::exp(log_weight);
  }
  if (rest > 0) choices.back().log_weight = std::log(std::exp(choices.back().log_weight) + rest);
  return choices;
}

}  // namespace

Seating::Seating(std::span<const int> allocation, double concentration, long most_components)
    : allocation_(allocation.begin(), allocation.end()),
      sizes_(*std::ranges::max_element(allocation) + 1),
      concentration_(concentration),
      most_components_(most_components) {
  for (const int component : allocation) ++sizes_[component];
}

Seating Seating::among_given(std::span<const int> allocation, double concentration, int components) {
  Seating seating(allocation, concentration, 0);
  seating.sizes_.resize(components);
  seating.share_of_each_ = concentration / components;
  return seating;
}

double Seating::concentration_for(int site) const {
  return most_components_ == 0 || is_alone(site) || std::ssize(sizes_) < most_components_ ? concentration_ : 0;
}

double Seating::log_total(int site) const {
  return std::log(static_cast<double>(allocation_.size() - 1) + concentration_for(site));
}

std::vector<SiteChoice> Seating::shared(int site) const {
  std::vector<SiteChoice> choices;
  const double total = log_total(site);
  for (int component = 0; component < std::ssize(sizes_); ++component) {
    const double others = share_of_each_ + sizes_[component] - (component == allocation_[site] ? 1 : 0);
    if (others > 0) choices.push_back({component, std::log(others) - total});
  }
  return choices;
}

double Seating::log_weight_of_new(int site) const {
  return std::log(share_of_each_ > 0 ? 0 : concentration_for(site)) - log_total(site);
}

// Beside profiles, `site_omega` includes what those predict, and the factor is called omega*.
StoredOmegas::StoredOmegas(const StoredState& state, int sites) : values{1}, site_class(sites) {
  const std::span<const double> of_gene = state.find("omega_star");
  const std::span<const double> by_site = state.find(of_gene.empty() ? "site_omega" : "site_omega_star");
  if (by_site.empty()) {
    if (!of_gene.empty()) values = {of_gene.front()};
    return;
  }
  values.assign(by_site.begin(), by_site.end());
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  for (int site = 0; site < sites; ++site)
    site_class[site] = static_cast<int>(std::ranges::lower_bound(values, by_site[site]) - values.begin());
}

OmegaChoices StoredOmegas::choices(const StoredState& state, long most_components) const {
  OmegaChoices result;
  std::vector<SiteChoice> for_all;
  if (const std::span<const double> weights = state.find("class_weight"); !weights.empty()) {
    for (int one = 0; one < std::ssize(weights); ++one) {
      result.values.push_back(state.at("class_omega")[one]);
      if (weights[one] > 0) for_all.push_back({one, std::log(weights[one])});
    }
  } else if (state.find("omega_mean").empty()) {
    result.values = values;
    for_all = {{0, 0}};
  } else if (state.find("dp_concentration").empty()) {
    for_all = gamma_choices(state, values.back(), result.values);
  } else {
    result.values = values;
    result.of_site = [seating = Seating(site_class, state.scalar("dp_concentration"), most_components),
                      of_base = gamma_choices(state, values.back(), result.values)](int site) {
      std::vector<SiteChoice> choices = seating.shared(site);
      const double of_new = seating.log_weight_of_new(site);
      if (std::isinf(of_new)) return choices;
      for (const auto& [place, log_weight] : of_base) choices.push_back({place, of_new + log_weight});
      return choices;
    };
    return result;
  }
  result.of_site = [for_all = std::move(for_all)](int /*site*/) { return for_all; };
  return result;
}

std::vector<SiteChoice> draw_new_profiles(const AminoAcidVector& base_shapes, std::span<const int> amino_acids,
                                          const AminoAcidVector* own, Stream& stream,
                                          std::vector<AminoAcidVector>& log_profiles) {
  constexpr int kProfiles = 6;
  AminoAcidVector shapes = base_shapes;
  double total = std::accumulate(shapes.begin(), shapes.end(), 0.0);
  double log_factor = -std::log(kProfiles);
  for (const int amino_acid : amino_acids) log_factor += std::log(shapes[amino_acid]++ / total++);

  std::vector<SiteChoice> choices;
  for (int one = 0; one < kProfiles; ++one) {
    AminoAcidVector profile;
    if (one == 0 && own != nullptr) {
      profile = *own;
    } else {
      for (int a = 0; a < kAminoAcids; ++a) profile[a] = stream.log_gamma(shapes[a]);
      const double log_sum = log_sum_exp(profile);
      for (double& value : profile) value = std::max(kLeastLogProfile, value - log_sum);
    }
    double log_weight = log_factor;
    for (const int amino_acid : amino_acids) log_weight -= profile[amino_acid];
    choices.push_back({static_cast<int>(log_profiles.size()), log_weight});
    log_profiles.push_back(profile);
  }
  return choices;
}

}  // namespace codonbayes
