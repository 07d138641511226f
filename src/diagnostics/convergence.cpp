#include "codonbayes/diagnostics/convergence.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "split_chains.hpp"

namespace codonbayes {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct PlacedValue {
  double value;
  Eigen::Index place;  ///< In the split chains.
};

bool is_lower(const PlacedValue& first, const PlacedValue& second) { return first.value < second.value; }

bool can_diagnose(const ChainDraws& draws) {
  return !draws.empty() && std::ranges::all_of(draws, [](const auto& chain) {
    return chain.size() >= kMinimumDraws && std::ranges::all_of(chain, [](double draw) { return std::isfinite(draw); });
  });
}

/// Leaves out the middle draw of an odd number.
SplitChains split(const ChainDraws& draws) {
  const Eigen::Index half = std::ssize(draws.front()) / 2;
  SplitChains halves(half, 2 * std::ssize(draws));
  double* next = halves.data();
  for (const auto& chain : draws) {
    next = std::copy_n(chain.begin(), half, next);
    next = std::copy_n(chain.end() - half, half, next);
  }
  return halves;
}

std::vector<PlacedValue> sort_values(const SplitChains& halves) {
  std::vector<PlacedValue> sorted(halves.size());
  for (Eigen::Index place = 0; place < halves.size(); ++place) sorted[place] = {halves(place), place};
  boost::sort::pdqsort_branchless(sorted.begin(), sorted.end(),
                                  [](const auto& first, const auto& second) { return is_lower(first, second); });
  return sorted;
}

/// Distances from the median. Those on either side of it are in order already, so a merge sorts them.
std::vector<PlacedValue> fold(std::vector<PlacedValue> sorted) {
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  const double median = ((middle - 1)->value + middle->value) / 2;
  for (auto& entry : sorted) entry.value = std::abs(entry.value - median);
  std::reverse(sorted.begin(), middle);
  std::ranges::inplace_merge(sorted, middle, is_lower);
  return sorted;
}

/// Blom's normal scores for the ranks 1, 1.5, 2, ... of `count` values. All quantities of a run share them.
const std::vector<double>& normal_scores(std::size_t count) {
  thread_local std::vector<double> scores;
  if (scores.size() != 2 * count - 1) {
    const auto in_double = boost::math::policies::make_policy(boost::math::policies::promote_double<false>());
    scores.resize(2 * count - 1);
    for (std::size_t step = 0; step < count; ++step) {
      const double probability = (static_cast<double>(step) / 2 + 0.625) / (static_cast<double>(count) + 0.25);
      scores[step] = -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, in_double);
      scores[scores.size() - 1 - step] = -scores[step];
    }
  }
  return scores;
}

/// Ties get the score of their mean rank.
void write_normal_scores(const std::vector<PlacedValue>& sorted, SplitChains& halves) {
  const std::vector<double>& scores = normal_scores(sorted.size());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].value == sorted[first].value) ++end;
    for (std::size_t rank = first; rank < end; ++rank) halves(sorted[rank].place) = scores[first + end - 1];
  }
}

/// The draws of `sorted` and the middle ones that splitting left out, in order.
std::vector<double> all_sorted(const ChainDraws& draws, const std::vector<PlacedValue>& sorted) {
  std::vector<double> values(sorted.size());
  std::ranges::transform(sorted, values.begin(), &PlacedValue::value);
  for (const auto& chain : draws) {
    if (chain.size() % 2 == 0) break;
    const double middle = chain[chain.size() / 2];
    values.insert(std::ranges::lower_bound(values, middle), middle);
  }
  return values;
}

}  // namespace

Convergence diagnose(const ChainDraws& draws) {
  if (!can_diagnose(draws)) return {kNan, kNan, kNan};
  const SplitChains halves = split(draws);
  const std::vector<PlacedValue> sorted = sort_values(halves);
  if (sorted.front().value == sorted.back().value) return {kNan, kNan, kNan, /*constant=*/true};

  SplitChains scores(halves.rows(), halves.cols());
  write_normal_scores(sorted, scores);
  const double r_hat_bulk = split_r_hat(scores);
  const double ess_bulk = split_ess(scores);
  write_normal_scores(fold(sorted), scores);

  const std::vector<double> values = all_sorted(draws, sorted);
  const auto ess_of_quantile = [&](double probability) {
    return split_ess((halves.array() <= quantile_of_sorted(values, probability)).cast<double>());
  };
  // Two values in equal numbers fold into one, which has no R-hat; fmax passes over that.
  return {.r_hat = std::fmax(r_hat_bulk, split_r_hat(scores)),
          .ess_bulk = ess_bulk,
          .ess_tail = std::min(ess_of_quantile(0.05), ess_of_quantile(0.95))};
}

double mean_standard_error(const ChainDraws& draws) {
  if (!can_diagnose(draws)) return kNan;
  Eigen::ArrayXXd all(std::ssize(draws.front()), std::ssize(draws));
  double* next = all.data();
  for (const auto& chain : draws) next = std::ranges::copy(chain, next).out;
  all -= draws.front().front();  // Makes a constant's variance exactly 0.
  const double variance = (all - all.mean()).square().sum() / static_cast<double>(all.size() - 1);
  return std::sqrt(variance / split_ess(split(draws)));
}

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  const double position = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

}  // namespace codonbayes
