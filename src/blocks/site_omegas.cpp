#include "codonbayes/blocks/site_omegas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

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

void SiteOmegas::assign_by_site(const std::vector<double>& omegas) {
  const Location where{"--set site_omega"};
  if (!differs_between_sites())
    throw InputError(where, "omega does not differ between sites in this model", "leave it out");
  if (omegas.size() != site_class_.size() ||
      !std::ranges::all_of(omegas, [](double omega) { return omega > 0 && omega <= kLargestFixedOmega; })) {
    throw InputError(
        where, "these are not the omegas of the sites",
        fmt::format("give {} values, each above 0 and at most {}", site_class_.size(), kLargestFixedOmega));
  }
  values_ = omegas;
  std::iota(site_class_.begin(), site_class_.end(), 0);
}

}  // namespace codonbayes
