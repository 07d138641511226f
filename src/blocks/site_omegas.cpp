#include "codonbayes/blocks/site_omegas.hpp"

#include <algorithm>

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

}  // namespace codonbayes
