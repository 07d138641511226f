#include "log_prior.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/special.hpp"
#include "dated_point.hpp"

namespace codonbayes::bayescode {
namespace {

/// Profiles and omegas can underflow to 0.
double floored_log(double value) { return std::log(std::max(value, 1e-50)); }

double log_gamma_density(double value, double mean, double shape = 1) {
  return shape * std::log(shape / mean) - log_gamma_function(shape) + (shape - 1) * floored_log(value) -
         value * shape / mean;
}

double real_setting(const Chain& chain, const char* name) {
  return std::get<double>(chain.analysis().settings.at(name));
}

double profile_terms(const Chain& chain, std::size_t point) {
  const std::span<const double> centre = chain.values(point, "base_centre");
  if (centre.empty()) return 0;
  const double concentration = chain.scalar(point, "base_concentration");
  double sum =
      log_gamma_density(concentration, real_setting(chain, "prior-base-concentration-mean")) +
      log_gamma_density(chain.scalar(point, "dp_concentration"), real_setting(chain, "prior-dp-concentration-mean"));
  double log_constant = log_gamma_function(concentration);
  for (const double share : centre) log_constant -= log_gamma_function(concentration * share);
  const std::span<const double> profiles = chain.values(point, "profiles");
  for (std::size_t place = 0; place < profiles.size(); ++place)
    sum += (concentration * centre[place % kAminoAcids] - 1) * floored_log(profiles[place]);
  return sum + chain.scalar(point, "components") * log_constant;
}

double omega_terms(const Chain& chain, std::size_t point) {
  const bool has_classes = !chain.values(point, "class_omega").empty();
  const char* name = has_classes ? "class_omega" : chain.is_flat() ? "omega" : "omega_star";
  if (chain.values(point, name).empty() || chain.analysis().fixed.contains(name)) return 0;
  const double mean = chain.scalar(point, "omega_mean", real_setting(chain, "prior-omega-mean"));
  const double dispersion = chain.scalar(point, "omega_dispersion", 1 / real_setting(chain, "prior-omega-shape"));
  double sum = has_classes ? -(mean + dispersion) / real_setting(chain, "prior-omega-learnt-law") : 0;
  for (const double omega : chain.values(point, name))
    sum += log_gamma_density(omega - real_setting(chain, "prior-omega-shift"), mean, 1 / dispersion);
  return sum;
}

double length_terms(const Chain& chain, std::size_t point) {
  const double mean = chain.scalar(point, "branch_length_mean");
  double sum = 0;
  for (const double length : chain.values(point, "branch_length")) sum += log_gamma_density(length, mean);
  return sum;
}

/// The Wishart density of the precision, its log-uniform scales, and the Brownian changes.
double brownian_terms(const Chain& chain, std::size_t point) {
  const DatedPoint dated(chain, point);
  const Settings& settings = chain.analysis().settings;
  const int size = dated.dimensions();
  const auto extra_degrees = static_cast<double>(std::get<long>(settings.at("prior-wishart-extra-degrees")));
  const std::span<const double> scales = chain.values(point, "covariance_scale");
  double twice = (extra_degrees - 1) * dated.log_determinant_of_precision();
  for (int i = 0; i < size; ++i) {
    twice += (size + extra_degrees) * std::log(scales[i]) - scales[i] * dated.precision(i, i);
    if (i == 0 || !std::get<bool>(settings.at("prior-wishart-one-scale"))) twice -= 2 * std::log(scales[i]);
  }
  for (int node = 1; node < dated.tree().size(); ++node) {
    const double duration = dated.relative_duration(node);
    twice += dated.log_determinant_of_precision() - size * std::log(duration);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j)
        twice -= dated.change(i, node) * dated.precision(i, j) * dated.change(j, node) / duration;
    }
  }
  return twice / 2;
}

}  // namespace

double log_prior(const Chain& chain, std::size_t point) {
  if (chain.model().uses_root) return profile_terms(chain, point) + brownian_terms(chain, point);
  return profile_terms(chain, point) + omega_terms(chain, point) + length_terms(chain, point);
}

}  // namespace codonbayes::bayescode
