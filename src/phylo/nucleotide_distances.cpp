#include "nucleotide_distances.hpp"

#include <algorithm>
#include <numeric>

namespace codonbayes {
namespace {

/// The delta method, from a distance's derivatives by the shares of transitions and of transversions.
double multinomial_error(const SiteDifferences& seen, double by_transitions, double by_transversions) {
  const double p = seen.transitions / seen.sites;
  const double q = seen.transversions / seen.sites;
  const double mean = by_transitions * p + by_transversions * q;
  const double square = by_transitions * by_transitions * p + by_transversions * by_transversions * q;
  return std::sqrt(std::max(0.0, square - mean * mean) / seen.sites);
}

}  // namespace

NucleotideDistance jc69_distance(const SiteDifferences& seen) {
  const double left = 1 - (seen.transitions + seen.transversions) / (0.75 * seen.sites);
  if (!(left > 0)) return {};
  return {0.75 * std::log(1 / left), multinomial_error(seen, 1 / left, 1 / left)};
}

NucleotideDistance k80_distance(const SiteDifferences& seen) {
  SiteDifferences even = seen;
  even.bases.fill(1);
  return f84_distance(even);
}

bool has_bases_for_f84(const SiteDifferences& seen) {
  const auto [a, c, g, t] = seen.bases;
  return a + g > 0 && c + t > 0 && a * g + c * t > 0;
}

// In the notation of Tateno, Takezaki and Nei (1994).
NucleotideDistance f84_distance(const SiteDifferences& seen) {
  const double total = std::accumulate(seen.bases.begin(), seen.bases.end(), 0.0);
  const double purines = (seen.bases[0] + seen.bases[2]) / total;
  const double pyrimidines = (seen.bases[1] + seen.bases[3]) / total;
  const double ag = seen.bases[0] * seen.bases[2] / (total * total);
  const double ct = seen.bases[1] * seen.bases[3] / (total * total);
  const double a = ag / purines + ct / pyrimidines;
  const double b = ag + ct;
  const double c = purines * pyrimidines;
  const double p = seen.transitions / seen.sites;
  const double q = seen.transversions / seen.sites;
  const double within = 1 - p / (2 * a) - (a - b) * q / (2 * a * c);
  const double across = 1 - q / (2 * c);
  if (!(within > 0 && across > 0)) return {};
  return {2 * a * std::log(1 / within) + 2 * (a - b - c) * std::log(across),
          multinomial_error(seen, 1 / within, (a - b) / (c * within) - (a - b - c) / (c * across)),
          1 + a / b * (std::log(within) / std::log(across) - 1)};
}

}  // namespace codonbayes
