#include "profile_moves.hpp"

#include "codonbayes/numeric/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "profiles/profile_moves.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include "codonbayes/process/fixation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr int kLanes = hn::MaxLanes(Floats());

HWY_INLINE Vector all(double value) { return hn::Set(Floats(), static_cast<float>(value)); }
HWY_INLINE Vector bounded_exp(Vector x) { return hn::Exp(Floats(), hn::Min(hn::Max(x, all(-60)), all(60))); }

void normalise_columns(int begin, int end, FloatMatrix& log_fitness) {
  const Floats d;
  for (int column = begin; column < end; column += kLanes) {
    Vector best = hn::Load(d, log_fitness[0] + column);
    for (int a = 1; a < kAminoAcids; ++a) best = hn::Max(best, hn::Load(d, log_fitness[a] + column));
    Vector total = hn::Zero(d);
    for (int a = 0; a < kAminoAcids; ++a) total += bounded_exp(hn::Load(d, log_fitness[a] + column) - best);
    const Vector log_total = hn::Log(d, total);
    for (int a = 0; a < kAminoAcids; ++a) {
      hn::Store(hn::Load(d, log_fitness[a] + column) - best - log_total, d, log_fitness[a] + column);
    }
  }
}

/// A log density at one point.
struct Expansion {
  Vector value;
  Vector slope;
  Vector curvature;  ///< Minus the second derivative, or its expectation.
};

/// Takes a standard normal z to `correlation` * z + `deviation` * noise.
struct Stride {
  float correlation;
  float deviation;
};
/// Profiles and allocations hold each other back, so a profile goes to the far side of its mode. More than this gains
/// nothing, and fewer proposals pass.
constexpr Stride kOverrelaxed{-0.6F, 0.8F};
/// Only a random walk finds its way in from far out.
constexpr Stride kWalk{1, 2};

/// The substitutions to an amino acid grow about as a power of its fitness, so that power is about a gamma variate, and
/// its cube root about normal. This is that root, scaled to a mean of 1, as the density at one point shows it.
struct CubeRoot {
  Vector value;
  Vector centre;     ///< Of the proposal.
  Vector deviation;  ///< Of the proposal.
};

HWY_INLINE CubeRoot cube_root(const Expansion& at, Vector power, Stride stride) {
  const Vector here = hn::Abs(at.curvature) + all(0.1);
  const Vector at_mode = hn::Max(hn::MulAdd(power, at.slope - power * all(1.0 / 3), here), all(0.2) * here);
  const Vector spread = all(1) / hn::Sqrt(at_mode);
  const Vector square_root = hn::Sqrt(here) * spread;
  const Vector value = hn::MulAdd(all(5), square_root, all(1)) / (square_root + all(5));  // Near its power of 2/3.
  return {value, hn::MulAdd(all(stride.correlation), value - all(1), all(1)),
          all(stride.deviation / 3) * power * spread};
}

/// The random numbers for the move of one amino acid, with one for each lane.
struct MoveNumbers {
  const float* prior_draw;
  const float* normal;
  const float* uniform;
};

/// The posterior of as many profiles as a vector has lanes.
///
/// A Dirichlet profile times an independent Gamma(concentration) total is a set of independent gamma variates, so each
/// amino acid can move alone, and normalising afterwards drops the total again.
class ProfileLanes {
 public:
  ProfileLanes(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels, int column,
               FloatMatrix& log_fitness, FloatMatrix& exposures, const float* log_total)
      : totals_(totals),
        mutation_(mutation),
        graph_(*mutation.graph),
        levels_(levels),
        rows_(graph_, levels.count()),
        column_(column),
        log_fitness_(log_fitness),
        exposures_(exposures),
        total_(bounded_exp(hn::Load(Floats(), log_total))),
        sites_(all(0)) {
    for (int a = 0; a < kAminoAcids; ++a) {
      fitness_[a] = bounded_exp(log_fitness_of(a));
      sites_ += total(StatisticRows::root(a));
    }
    sum_exposures();
    for (int pair = 0; pair < graph_.pair_count(); pair += 2) {
      const auto [from, to] = graph_.pairs()[pair];
      links_[pair / 2] = link(pair, log_fitness_of(to) - log_fitness_of(from));
    }
  }

  /// An amino acid that no history visits and whose prior has a small shape is far from normal. Its absence from the
  /// histories only adds to the prior's rate, so it is proposed from such a gamma law, unless `all_stride`.
  void move(int a, float shape, Stride stride, bool all_stride, MoveNumbers numbers) {
    const Floats d;
    const auto pairs = graph_.pairs_from(a);
    const Surroundings around = surroundings_of(a, shape);
    const auto strides = around.roots + around.changes + around.shape > all(all_stride ? -1 : 0.9);
    // The likelihood's skew fades as an amino acid takes most of the roots.
    const Vector power = all(0.6) - all(0.55) * around.roots / hn::Max(sites_, all(1));

    const Vector old_value = log_fitness_of(a);
    Expansion before = prior_and_roots(around, fitness_[a]);
    for (const int pair : pairs) add_derivatives(before, links_[pair / 2], pair);
    const CubeRoot from = cube_root(before, power, stride);
    const Vector noise = hn::Load(d, numbers.normal);
    const Vector root = hn::MulAdd(from.deviation, noise, from.centre);
    const Vector growth = hn::Max(root, all(1e-10)) / from.value;
    const Vector logarithm = hn::Log(d, hn::IfThenElse(strides, growth, total_ + around.extra_rate));
    const Vector value =
        hn::IfThenElse(strides, old_value + all(3) * logarithm / power, hn::Load(d, numbers.prior_draw) - logarithm);

    const Vector step = value - old_value;
    const Vector fitness = bounded_exp(value);
    Vector log_ratio =
        around.roots * step - sites_ * hn::Log(d, around.normaliser(fitness) / around.normaliser(fitness_[a]));
    Expansion after = prior_and_roots(around, fitness);
    Expansion links[kAminoAcids];
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const Vector gain = log_fitness_of(graph_.pairs()[pairs[i]].to) - value;
      links[i] = link(pairs[i] & ~1, pairs[i] % 2 == 0 ? gain : hn::Neg(gain));
      add_derivatives(after, links[i], pairs[i]);
      log_ratio += links[i].value - links_[pairs[i] / 2].value;
    }

    const CubeRoot to = cube_root(after, power, stride);
    const Vector root_back = to.value / growth;
    const Vector noise_back = (root_back - to.centre) / to.deviation;
    const Vector gained = fitness - fitness_[a];
    log_ratio += hn::IfThenElse(
        strides, around.shape * step - total_ * gained + all(0.5) * (noise * noise - noise_back * noise_back),
        around.extra_rate * gained);
    const Vector jacobians = hn::IfThenElse(strides, (root * to.deviation) / (root_back * from.deviation), all(1));
    // A longer stride could leave the range of `bounded_exp`. One to a root below 0 is longer.
    const auto in_range = hn::IfThenElseZero(strides, hn::Abs(step)) < all(30);
    const auto accepted = hn::And(in_range, log_ratio > hn::Log(d, hn::Load(d, numbers.uniform) * jacobians));

    hn::Store(hn::IfThenElse(accepted, value, old_value), d, log_fitness_[a] + column_);
    fitness_[a] = hn::IfThenElse(accepted, fitness, fitness_[a]);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      Expansion& kept = links_[pairs[i] / 2];
      kept.value = hn::IfThenElse(accepted, links[i].value, kept.value);
      kept.slope = hn::IfThenElse(accepted, links[i].slope, kept.slope);
      kept.curvature = hn::IfThenElse(accepted, links[i].curvature, kept.curvature);
    }
  }

 private:
  /// What does not depend on one amino acid's own fitness.
  struct Surroundings {
    Vector shape;
    Vector roots;
    Vector changes;     ///< Substitutions to and from it.
    Vector weight;      ///< Its share of the root's normaliser at a fitness of 1.
    Vector others;      ///< The rest of that normaliser.
    Vector extra_rate;  ///< About how many roots and arrivals it would have for each unit of a small fitness.

    [[nodiscard]] HWY_INLINE Vector normaliser(Vector fitness) const { return hn::MulAdd(weight, fitness, others); }
  };

  [[nodiscard]] HWY_INLINE Surroundings surroundings_of(int a, float shape) const {
    const Vector weight = all(mutation_.amino_acid_weights[a]);
    Vector others = all(0);
    for (int b = 0; b < kAminoAcids; ++b) {
      if (b != a) others = hn::MulAdd(all(mutation_.amino_acid_weights[b]), fitness_[b], others);
    }
    Vector changes = all(0);
    Vector arrivals = all(0);
    for (const int pair : graph_.pairs_from(a)) {
      Vector exposures = all(0);
      for (int level = 0; level < levels_.count(); ++level) {
        changes += total(rows_.change(level, pair)) + total(rows_.change(level, pair ^ 1));
        exposures += hn::Load(Floats(), exposure(level, pair ^ 1));
      }
      arrivals += exposures / fitness_[graph_.pairs()[pair].to];
    }
    // Downhill, h(-s) is about s exp(-s), and it matters where s is about 3.
    const Vector rate = hn::MulAdd(all(3), arrivals, sites_ * weight / others);
    return {all(shape), total(StatisticRows::root(a)), changes, weight, others, hn::Clamp(rate, all(0), all(1e10))};
  }

  /// The derivatives alone.
  [[nodiscard]] HWY_INLINE Expansion prior_and_roots(const Surroundings& around, Vector fitness) const {
    const Vector share = around.weight * fitness / around.normaliser(fitness);
    const Vector variate = total_ * fitness;
    return {all(0), around.shape + around.roots - variate - sites_ * share,
            variate + sites_ * share * (all(1) - share)};
  }

  /// In the log fitness of the amino acid that `pair` leaves. A link is kept for the even one of its two pairs.
  static HWY_INLINE void add_derivatives(Expansion& sum, const Expansion& link, int pair) {
    sum.slope = hn::MulAdd(all(pair % 2 == 0 ? -1 : 1), link.slope, sum.slope);
    sum.curvature += link.curvature;
  }

  [[nodiscard]] HWY_INLINE Vector total(int row) const { return hn::Load(Floats(), totals_[row] + column_); }
  [[nodiscard]] HWY_INLINE Vector log_fitness_of(int a) const { return hn::Load(Floats(), log_fitness_[a] + column_); }
  [[nodiscard]] HWY_INLINE float* exposure(int level, int pair) const { return exposures_[level] + pair * kLanes; }

  void sum_exposures() {
    const Floats d;
    exposures_.assign(levels_.count(), graph_.pair_count() * kLanes);
    for (int level = 0; level < levels_.count(); ++level) {
      for (const auto& edge : graph_.nonsynonymous_edges()) {
        float* const sum = exposure(level, edge.pair);
        const Vector rate = all(levels_.strengths[level].omega * mutation_.nucleotide_rates[edge.nucleotides]);
        hn::Store(hn::MulAdd(rate, total(rows_.dwell(level, edge.codon)), hn::Load(d, sum)), d, sum);
      }
    }
  }

  /// The terms of the histories' log density for a pair and its reverse, if the pair gains this much log fitness.
  [[nodiscard]] HWY_INLINE Expansion link(int pair, Vector difference) const {
    const Floats d;
    Expansion sum{all(0), all(0), all(0)};
    const auto rises = difference > all(0);
    for (int level = 0; level < levels_.count(); ++level) {
      const Vector size = all(levels_.strengths[level].population_size);
      const Vector s = size * hn::Abs(difference);
      const auto [uphill, downhill] = fixation(d, s);
      const Vector forward = total(rows_.change(level, pair));
      const Vector backward = total(rows_.change(level, pair ^ 1));
      const Vector forward_exposure = hn::Load(d, exposure(level, pair));
      const Vector backward_exposure = hn::Load(d, exposure(level, pair ^ 1));
      const Vector down = hn::IfThenElse(rises, backward, forward);
      const Vector expected_up = uphill * hn::IfThenElse(rises, forward_exposure, backward_exposure);
      const Vector expected_down = downhill * hn::IfThenElse(rises, backward_exposure, forward_exposure);
      const Vector expected = expected_up + expected_down;
      sum.value += (forward + backward) * hn::Log(d, uphill) - hn::MulAdd(down, s, expected);
      // The derivatives of log h(s) and of -log h(-s); the small terms give their limit at 0.
      const Vector up_slope = size * (all(1 + 0.0005) - downhill) / (s + all(0.001));
      const Vector down_slope = size - up_slope;
      sum.slope += up_slope * (forward + backward - expected) - size * (down - expected_down);
      sum.curvature += expected_up * up_slope * up_slope + expected_down * down_slope * down_slope;
    }
    sum.slope = hn::IfThenElse(rises, sum.slope, hn::Neg(sum.slope));
    return sum;
  }

  const FloatMatrix& totals_;
  const CodonMutation& mutation_;
  const CodonGraph& graph_;
  const StrengthLevels& levels_;
  StatisticRows rows_;
  int column_;
  FloatMatrix& log_fitness_;
  FloatMatrix& exposures_;
  Vector total_;
  Vector sites_;
  Vector fitness_[kAminoAcids];
  Expansion links_[kMaxPairs / 2];
};

void move_columns(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                  const ProfileBase& base, int begin, int end, Stream& stream, FloatMatrix& log_fitness) {
  constexpr double kShareOfWalks = 0.1;
  FloatMatrix prior_draws(kAminoAcids, end - begin);
  base.draw_profiles(0, prior_draws, stream);
  FloatMatrix log_totals(1, end - begin);
  stream.fill_log_gamma(base.concentration(), log_totals.row(0));
  FloatMatrix normals(kAminoAcids, end - begin);
  stream.fill_normal(normals.all());
  FloatMatrix uniforms(kAminoAcids, end - begin);
  stream.fill_uniform(uniforms.all());
  FloatMatrix exposures;
  for (int offset = 0; begin + offset < end; offset += kLanes) {
    ProfileLanes lanes(totals, mutation, levels, begin + offset, log_fitness, exposures, log_totals[0] + offset);
    for (int a = 0; a < kAminoAcids; ++a) {
      const bool walks = stream.uniform() < kShareOfWalks;
      lanes.move(a, static_cast<float>(base.shape(a)), walks ? kWalk : kOverrelaxed, /*all_stride=*/walks,
                 {prior_draws[a] + offset, normals[a] + offset, uniforms[a] + offset});
    }
  }
  normalise_columns(begin, end, log_fitness);
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(normalise_columns);
HWY_EXPORT(move_columns);

void normalise_profiles(FloatMatrix& log_fitness) {
  HWY_DYNAMIC_DISPATCH(normalise_columns)(0, log_fitness.columns(), log_fitness);
}

void move_profiles(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                   const ProfileBase& base, const StreamFamily& streams, FloatMatrix& log_fitness) {
  parallel_ranges(log_fitness.columns(), kProfileGrain, [&](int begin, int end) {
    Stream stream = streams.at(begin);
    HWY_DYNAMIC_DISPATCH(move_columns)(totals, mutation, levels, base, begin, end, stream, log_fitness);
  });
}

}  // namespace codonbayes
#endif
