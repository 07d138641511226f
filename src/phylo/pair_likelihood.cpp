#include "pair_likelihood.hpp"

#include <algorithm>
#include <numeric>

#include "codonbayes/numeric/matrix_products.hpp"
#include "codonbayes/numeric/special.hpp"
#include "codonbayes/numeric/symmetric_eigen.hpp"
#include "jump_table.hpp"

// A general optimiser over eigendecompositions would take several milliseconds for a pair. With three parameters the
// whole information matrix is cheap, so Fisher scoring needs few steps, and uniformization makes each of them quick.

namespace codonbayes {
namespace {

/// The logarithms of the length, kappa and omega.
using Triple = std::array<double, 3>;
using TripleMatrix = std::array<Triple, 3>;
constexpr int kLogLength = 0;
constexpr int kLogKappa = 1;
constexpr int kLogOmega = 2;

/// The bounds of codeml, but for the least length.
constexpr Triple kLeastOfPair{1e-9, 0.4, 0.001};
constexpr Triple kMostOfPair{50, 999, 99};

double triple_dot(const Triple& first, const Triple& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

Triple times(const TripleMatrix& matrix, const Triple& vector) {
  return {triple_dot(matrix[0], vector), triple_dot(matrix[1], vector), triple_dot(matrix[2], vector)};
}

/// With the rows and columns that are `held` left out, and 0 in the result. A flat direction gets a huge value.
TripleMatrix inverse_where_free(const TripleMatrix& matrix, const std::array<bool, 3>& held) {
  constexpr double kLeastCurvature = 1e-11;
  DoubleMatrix free(3, 3);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) free[row][column] = held[row] || held[column] ? 0 : matrix[row][column];
    if (held[row]) free[row][row] = 1;
  }
  const SymmetricEigen eigen = symmetric_eigen(free);
  TripleMatrix inverse{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      for (int mode = 0; mode < 3 && !held[row] && !held[column]; ++mode) {
        inverse[row][column] +=
            eigen.vectors[mode][row] * eigen.vectors[mode][column] / std::max(eigen.values[mode], kLeastCurvature);
      }
    }
  }
  return inverse;
}

/// The log-likelihood of one pair.
class PairSurface {
 public:
  struct Slope {
    Triple gradient{};
    TripleMatrix information{};  ///< The expected one.
  };

  PairSurface(const CodonGraph& graph, const CodonPairs& pairs, PairFrequencies kind)
      : graph_(graph), pairs_(pairs), frequencies_(pairs.frequencies(kind, graph.code())) {
    for (int codon = 0; codon < kCodons; ++codon) {
      if (frequencies_[codon] > 0) possible_.push_back(codon);
    }
  }

  /// The share of the mutations that are synonymous.
  [[nodiscard]] double synonymous_share(double log_kappa) const {
    const NeutralRates rates = rates_at(log_kappa);
    return rates.flow(rates.synonymous) / (rates.flow(rates.synonymous) + rates.flow(rates.nonsynonymous));
  }

  [[nodiscard]] double log_likelihood_if_identical() const {
    double sum = 0;
    for (const auto& cell : pairs_.cells) sum += cell.count * std::log(frequencies_[cell.first]);
    return sum;
  }

  double log_likelihood(const Triple& point) {
    speed_ = exponentiate(point, probabilities_);
    double sum = 0;
    for (const auto [first, second, count] : pairs_.cells)
      sum += count * std::log(frequencies_[first] * probabilities_[second][first]);
    return sum;
  }

  /// Right after `log_likelihood` at the same point. What is `fixed` gets zeros.
  Slope slope(const Triple& point, const std::array<bool, 3>& fixed) {
    constexpr double kStep = 1e-6;
    for (DoubleMatrix& derivative : derivatives_) derivative.assign(kCodons, kCodons);
    for (const int to : possible_) {
      // dP/dlog t = t Q P, and the table is still that of the point.
      std::ranges::copy(probabilities_.row(to), powers_[0].begin());
      apply_jumps(table_, powers_[0], std::span(powers_).subspan(1, 1));
      for (int from = 0; from < kCodons; ++from)
        derivatives_[kLogLength][to][from] = speed_ * (powers_[1][from] - powers_[0][from]);
    }
    for (const int place : {kLogKappa, kLogOmega}) {
      if (fixed[place]) continue;
      Triple moved = point;
      moved[place] += kStep;
      exponentiate(moved, derivatives_[place]);
      const std::span<double> all = derivatives_[place].all();
      std::ranges::transform(all, probabilities_.all(), all.begin(),
                             [](double after, double before) { return (after - before) * (1 / kStep); });
    }

    Slope result;
    const auto derivative = [&](int from, int to) {
      return Triple{derivatives_[0][to][from], derivatives_[1][to][from], derivatives_[2][to][from]};
    };
    for (const auto [first, second, count] : pairs_.cells) {
      for (int place = 0; place < 3; ++place)
        result.gradient[place] += count * derivative(first, second)[place] / probabilities_[second][first];
    }
    for (const int to : possible_) {
      for (int from = 0; from <= to; ++from) {
        if (!(probabilities_[to][from] > 0)) continue;
        const double weight = (from == to ? 1 : 2) * pairs_.codons * frequencies_[from] / probabilities_[to][from];
        const Triple by = derivative(from, to);
        for (int row = 0; row < 3; ++row) {
          for (int column = 0; column < 3; ++column) result.information[row][column] += weight * by[row] * by[column];
        }
      }
    }
    return result;
  }

 private:
  [[nodiscard]] NeutralRates rates_at(double log_kappa) const {
    const double kappa = std::exp(log_kappa);
    return goldman_yang_rates(graph_, {1, kappa, 1, 1, kappa, 1}, frequencies_);
  }

  /// Leaves P(from, to) at [to][from]. Returns the mean number of jumps by `table_`.
  double exponentiate(const Triple& point, DoubleMatrix& transposed) {
    constexpr double kMostJumpsAtOnce = 1.5;  // Beyond it, squaring is cheaper than more terms.
    constexpr double kTail = 1e-10;
    constexpr int kLeastPairTerms = 7;  // Codons can be four jumps apart.
    const NeutralRates neutral = rates_at(point[kLogKappa]);
    const RateTable rates = neutral.at(std::exp(point[kLogOmega]));
    double fastest = 0;
    for (const int codon : possible_) fastest = std::max(fastest, rates.exit[codon]);
    transposed.assign(kCodons, kCodons);
    if (fastest == 0) return 0;
    make_jump_table(rates, fastest, table_);
    const double jumps = std::exp(point[kLogLength]) * fastest / neutral.flow(rates);
    const int squarings = std::max(0, static_cast<int>(std::ceil(std::log2(jumps / kMostJumpsAtOnce))));
    poisson_head(std::ldexp(jumps, -squarings), std::ldexp(kTail, -squarings), kLeastPairTerms, 0, weights_);

    powers_.resize(weights_.needed);
    const Series<double> series{powers_.data(), weights_.probabilities.data(), weights_.needed, 1};
    CodonVector<double> column;
    for (const int to : possible_) {
      powers_[0].fill(0);
      powers_[0][to] = 1;
      apply_jumps(table_, powers_[0], std::span(powers_).subspan(1));
      sum_series(series, column);
      std::ranges::copy(column, transposed[to]);
    }
    for (int done = 0; done < squarings; ++done) {
      multiply(transposed, transposed, square_);
      std::swap(transposed, square_);
    }
    return jumps;
  }

  const CodonGraph& graph_;
  const CodonPairs& pairs_;
  CodonVector<double> frequencies_;
  std::vector<int> possible_;
  JumpTable<double> table_{};
  double speed_ = 0;
  PoissonHead weights_;
  std::vector<CodonVector<double>> powers_;
  DoubleMatrix probabilities_;
  DoubleMatrix square_;
  std::array<DoubleMatrix, 3> derivatives_;
};

struct PairBounds {
  Triple lower;
  Triple upper;

  void fix(int place, double value) { lower[place] = upper[place] = value; }
  [[nodiscard]] Triple clamp(Triple point) const {
    for (int place = 0; place < 3; ++place) point[place] = std::clamp(point[place], lower[place], upper[place]);
    return point;
  }
  [[nodiscard]] std::array<bool, 3> fixed() const {
    return {lower[0] == upper[0], lower[1] == upper[1], lower[2] == upper[2]};
  }
  [[nodiscard]] bool bars(const Triple& point, int place, double direction) const {
    return direction > 0 ? point[place] >= upper[place] : point[place] <= lower[place];
  }
};

struct PairSummit {
  Triple point;
  double log_likelihood;
  TripleMatrix covariance{};
};

/// BFGS's correction, by how the gradient fell over a step. Real data fit the model badly enough to need it.
void correct_curvature(const Triple& step, const Triple& fall, TripleMatrix& curvature) {
  const Triple expected = times(curvature, step);
  const double seen = triple_dot(step, fall);
  const double foreseen = triple_dot(step, expected);
  if (!(seen > 1e-3 * foreseen && foreseen > 0)) return;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      curvature[row][column] += fall[row] * fall[column] / seen - expected[row] * expected[column] / foreseen;
  }
}

/// Newton's step in the parameters that no bound holds back. `held` comes back with the others.
Triple bounded_step(const Triple& point, const Triple& gradient, const TripleMatrix& curvature,
                    const PairBounds& bounds, std::array<bool, 3>& held) {
  for (int place = 0; place < 3; ++place) held[place] = bounds.bars(point, place, gradient[place]);
  while (true) {
    const Triple step = times(inverse_where_free(curvature, held), gradient);
    int place = 0;
    while (place < 3 && (held[place] || !bounds.bars(point, place, step[place]))) ++place;
    if (place == 3) return step;
    held[place] = true;
  }
}

PairSummit climb_pair(PairSurface& surface, const Triple& start, const PairBounds& bounds) {
  constexpr int kMostSteps = 200;
  constexpr double kLongestStep = 1.5;
  constexpr double kLeastGain = 1e-7;
  constexpr std::size_t kStepsRemembered = 2;
  PairSummit summit{bounds.clamp(start), surface.log_likelihood(bounds.clamp(start))};
  if (!std::isfinite(summit.log_likelihood)) return summit;
  std::vector<std::pair<Triple, Triple>> earlier;  // Points and their gradients.
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const auto [gradient, information] = surface.slope(summit.point, bounds.fixed());
    earlier.emplace_back(summit.point, gradient);
    TripleMatrix curvature = information;
    for (std::size_t at = earlier.size() - std::min(earlier.size() - 1, kStepsRemembered); at < earlier.size(); ++at) {
      Triple step;
      Triple fall;
      for (int place = 0; place < 3; ++place) {
        step[place] = earlier[at].first[place] - earlier[at - 1].first[place];
        fall[place] = earlier[at - 1].second[place] - earlier[at].second[place];
      }
      // Over a long step the curvature is not that of this point.
      if (triple_dot(step, step) < 0.25) correct_curvature(step, fall, curvature);
    }
    std::array<bool, 3> held{};
    const Triple step = bounded_step(summit.point, gradient, curvature, bounds, held);
    summit.covariance = inverse_where_free(information, held);

    const double gain = triple_dot(gradient, step) / 2;
    double share = 1;
    for (int place = 0; place < 3; ++place) {
      // A step goes a little past a bound, so that clamping puts it exactly there.
      const double room = (step[place] > 0 ? bounds.upper : bounds.lower)[place] - summit.point[place];
      if (step[place] != 0)
        share = std::min(share, std::min(kLongestStep, std::abs(room) + 1e-12) / std::abs(step[place]));
    }
    const auto moved = [&] {
      Triple point = summit.point;
      for (int place = 0; place < 3; ++place) point[place] += share * step[place];
      return bounds.clamp(point);
    };
    if (gain < kLeastGain) {
      if (share == 1) summit.point = moved();
      break;
    }
    double value = surface.log_likelihood(moved());
    while (!(value >= summit.log_likelihood - kLeastGain / 10)) {
      share /= 3;
      if (share * gain < kLeastGain / 10) return summit;
      value = surface.log_likelihood(moved());
    }
    summit.point = moved();
    summit.log_likelihood = value;
  }
  return summit;
}

/// dN and dS.
std::array<double, 2> distances_at(const PairSurface& surface, const Triple& point) {
  const double share = surface.synonymous_share(point[kLogKappa]);
  const double omega = std::exp(point[kLogOmega]);
  const double ds = std::exp(point[kLogLength]) / (3 * (share + omega * (1 - share)));
  return {omega * ds, ds};
}

/// Those of dN and dS, by the delta method.
std::array<double, 2> distance_errors(const PairSurface& surface, const PairSummit& summit) {
  constexpr double kStep = 1e-6;
  const std::array<double, 2> distances = distances_at(surface, summit.point);
  std::array<Triple, 2> slopes;
  for (int place = 0; place < 3; ++place) {
    Triple moved = summit.point;
    moved[place] += kStep;
    const std::array<double, 2> after = distances_at(surface, moved);
    for (const int kind : {0, 1}) slopes[kind][place] = (after[kind] - distances[kind]) / kStep;
  }
  return {std::sqrt(triple_dot(slopes[0], times(summit.covariance, slopes[0]))),
          std::sqrt(triple_dot(slopes[1], times(summit.covariance, slopes[1])))};
}

Triple start_from(const PairEstimate& rough) {
  const auto bounded = [](double distance) {
    return std::isfinite(distance) ? std::clamp(distance, 1e-7, kNearlySaturated / 2) : kNearlySaturated / 2;
  };
  const double dn = bounded(rough.dn);
  const double ds = bounded(rough.ds);
  return {std::log(2.25 * dn + 0.75 * ds), std::log(rough.kappa), std::log(dn / ds)};
}

}  // namespace

PairEstimate fit_pair(const CodonGraph& graph, const CodonPairs& pairs, const PairwiseOptions& options,
                      const PairEstimate& rough) {
  PairSurface surface(graph, pairs, options.frequencies);
  if (std::ranges::all_of(pairs.cells, [](const auto& cell) { return cell.first == cell.second; }))
    return {.dn = 0, .ds = 0, .length = 0, .log_likelihood = surface.log_likelihood_if_identical()};

  PairBounds bounds;
  for (int place = 0; place < 3; ++place) {
    bounds.lower[place] = std::log(kLeastOfPair[place]);
    bounds.upper[place] = std::log(kMostOfPair[place]);
  }
  if (options.kappa) bounds.fix(kLogKappa, std::log(*options.kappa));
  if (options.omega) bounds.fix(kLogOmega, std::log(*options.omega));
  PairSummit summit = climb_pair(surface, start_from(rough), bounds);
  const double share = surface.synonymous_share(summit.point[kLogKappa]);
  // Frequencies of 0 can cut codons off from each other, or leave only one kind of change.
  if (!std::isfinite(summit.log_likelihood) || !(share > 0 && share < 1)) return {.status = PairStatus::kUndefined};

  // Near saturation the climb can stall on a plateau or a lower summit, so the greatest length gets a try of its own.
  bool saturated = false;
  constexpr double kLongPair = 4;
  if (std::ranges::max(distances_at(surface, summit.point)) > kNearlySaturated ||
      summit.point[kLogLength] > std::log(kLongPair)) {
    constexpr double kNoBetter = 1e-4;
    PairBounds longest = bounds;
    longest.fix(kLogLength, bounds.upper[kLogLength]);
    Triple start = summit.point;
    start[kLogOmega] += (start[kLogOmega] < 0 ? -1 : 1) * (bounds.upper[kLogLength] - start[kLogLength]);
    const PairSummit far = climb_pair(surface, start, longest);
    const PairSummit from_far = climb_pair(surface, far.point, bounds);
    if (from_far.log_likelihood > summit.log_likelihood + kNoBetter) summit = from_far;
    saturated = far.log_likelihood > summit.log_likelihood - kNoBetter;
    if (saturated) summit = far;
  }

  const auto [dn, ds] = distances_at(surface, summit.point);
  const auto [dn_error, ds_error] = distance_errors(surface, summit);
  const double synonymous_sites = 3 * pairs.codons * surface.synonymous_share(summit.point[kLogKappa]);
  PairEstimate estimate{.dn = dn,
                        .ds = ds,
                        .length = std::exp(summit.point[kLogLength]),
                        .kappa = std::exp(summit.point[kLogKappa]),
                        .log_likelihood = summit.log_likelihood,
                        .dn_error = dn_error,
                        .ds_error = ds_error,
                        .nonsynonymous_sites = 3 * pairs.codons - synonymous_sites,
                        .synonymous_sites = synonymous_sites};
  if (saturated) {
    estimate.length = NAN;
    if (dn > kNearlySaturated) estimate.dn = estimate.dn_error = NAN;
    if (ds > kNearlySaturated) estimate.ds = estimate.ds_error = NAN;
  } else if (!options.omega && (bounds.bars(summit.point, kLogOmega, 1) || bounds.bars(summit.point, kLogOmega, -1))) {
    estimate.status = PairStatus::kOmegaAtBound;
    (dn < ds ? estimate.dn_error : estimate.ds_error) = NAN;
  }
  return estimate;
}

}  // namespace codonbayes
