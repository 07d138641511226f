#include "codonbayes/blocks/site_omegas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

double OmegaLaw::log_likelihood(const std::function<std::vector<double>(double)>& sites_at) const {
  constexpr double kNegligible = -23;
  std::vector<double> sums;
  // Returns whether the point matters to any site.
  const auto add = [&](const Point& point) {
    const std::vector<double> sites = sites_at(point.omega);
    sums.resize(sites.size(), -INFINITY);
    bool matters = false;
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const double term = point.log_weight + sites[site];
      matters = matters || term > sums[site] + kNegligible;
      sums[site] = log_sum_exp(std::array{sums[site], term});
    }
    return matters;
  };
  for (const Point& point : points) add(point);
  if (!tail.empty() && std::ranges::all_of(tail, add)) {
    throw InputError({"--set"}, fmt::format("under this law, omegas above {:.0f} matter", tail.back().omega),
                     "give a law of lower mean or dispersion");
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

std::vector<double> SiteOmegas::by_site() const {
  std::vector<double> omegas(site_class_.size());
  std::ranges::transform(site_class_, omegas.begin(), [this](int index) { return values_[index]; });
  return omegas;
}

double SiteOmegas::mean_over_sites() const {
  double sum = 0;
  for (const int index : site_class_) sum += values_[index];
  return sum / static_cast<double>(site_class_.size());
}

void SiteOmegas::checkpoint_classes(Declarations& declared) {
  declared.hidden(
      "site_omega_class", [this] { return vector_of<double>(site_class_); },
      [this](const std::vector<double>& saved) { site_class_ = vector_of<int>(saved); });
}

void SiteOmegas::assign_to_all(double omega) {
  values_ = {omega};
  std::ranges::fill(site_class_, 0);
}

void SiteOmegas::assign_by_site(const std::string& name, const std::vector<double>& omegas) {
  const Location where{"--set " + name};
  if (!differs_between_sites())
    throw InputError(where, "omega does not differ between sites in this model", "leave it out");
  if (omegas.size() != site_class_.size()) {
    throw InputError(where, fmt::format("there are {} values for {} sites", omegas.size(), site_class_.size()),
                     "give one for each site");
  }
  for (std::size_t site = 0; site < omegas.size(); ++site) {
    if (omegas[site] > 0 && omegas[site] <= kLargestFixedOmega) continue;
    throw InputError(where, fmt::format("site {} has the value {}", site + 1, omegas[site]),
                     fmt::format("give one above 0 and at most {}", kLargestFixedOmega));
  }
  values_ = omegas;
  std::iota(site_class_.begin(), site_class_.end(), 0);
}

}  // namespace codonbayes
