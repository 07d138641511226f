#include "profile_moves.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "codonbayes/numeric/moves.hpp"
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
        log_total_(hn::Load(Floats(), log_total)),
        sites_(all(0)) {
    for (int a = 0; a < kAminoAcids; ++a) {
      fitness_[a] = bounded_exp(log_fitness_of(a));
      sites_ += total(StatisticRows::root(a));
    }
    sum_exposures();
    for (int pair = 0; pair < graph_.pair_count(); pair += 2) {
      const auto [from, to] = graph_.pairs()[pair];
      link_density_[pair / 2] = link_density(pair, log_fitness_of(to) - log_fitness_of(from));
    }
  }

  /// An amino acid that no history visits is held only by its prior and by not being visited, so it takes the draw from
  /// the prior as its proposal. The others, or all if `all_walk`, take a step.
  void move(int a, const ProfileBase& base, bool all_walk, const float* prior_draw, const float* step_uniform,
            const float* test_uniform) {
    const Floats d;
    const Vector roots = total(StatisticRows::root(a));
    const Vector changes = changes_of(a);
    const auto walks = roots + changes > all(all_walk ? -1 : 0.5);

    const Vector root_share = roots / hn::Max(sites_, all(1));
    const Vector information = all(0.2 + base.shape(a)) + all(0.3) * changes + roots * (all(1) - root_share) +
                               all(0.5 * base.concentration()) * root_share;
    const Vector u = hn::MulSub(all(2), hn::Load(d, step_uniform), all(1));
    const Vector step = hn::MulAdd(all(kBactrianSpread), u, hn::CopySignToAbs(all(kBactrianGap), u));
    const Vector old_value = log_fitness_of(a);
    const Vector value = hn::IfThenElse(walks, old_value + all(kBestStep) * step / hn::Sqrt(information),
                                        hn::Load(d, prior_draw) - log_total_);

    const Vector prior_ratio = all(base.shape(a)) * (value - old_value) -
                               (bounded_exp(value + log_total_) - bounded_exp(old_value + log_total_));
    Vector log_ratio = hn::IfThenElseZero(walks, prior_ratio);

    const Vector fitness = bounded_exp(value);
    Vector others = all(0);
    for (int b = 0; b < kAminoAcids; ++b) {
      if (b != a) others = hn::MulAdd(all(mutation_.amino_acid_weights[b]), fitness_[b], others);
    }
    const Vector weight = all(mutation_.amino_acid_weights[a]);
    const Vector normaliser_ratio = hn::MulAdd(weight, fitness, others) / hn::MulAdd(weight, fitness_[a], others);
    log_ratio += roots * (value - old_value) - sites_ * hn::Log(d, normaliser_ratio);

    const auto pairs = graph_.pairs_from(a);
    Vector densities[kAminoAcids];
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      densities[i] = link_density(pairs[i], log_fitness_of(graph_.pairs()[pairs[i]].to) - value);
      log_ratio += densities[i] - link_density_[pairs[i] / 2];
    }

    const auto accepted = log_ratio > hn::Log(d, hn::Load(d, test_uniform));
    hn::Store(hn::IfThenElse(accepted, value, old_value), d, log_fitness_[a] + column_);
    fitness_[a] = hn::IfThenElse(accepted, fitness, fitness_[a]);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      link_density_[pairs[i] / 2] = hn::IfThenElse(accepted, densities[i], link_density_[pairs[i] / 2]);
    }
  }

 private:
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

  /// Substitutions to and from an amino acid.
  [[nodiscard]] HWY_INLINE Vector changes_of(int a) const {
    Vector changes = all(0);
    for (int level = 0; level < levels_.count(); ++level) {
      for (const int pair : graph_.pairs_from(a))
        changes += total(rows_.change(level, pair)) + total(rows_.change(level, pair ^ 1));
    }
    return changes;
  }

  /// The terms of the histories' log density for a pair and its reverse, if the pair gains this much log fitness.
  [[nodiscard]] HWY_INLINE Vector link_density(int pair, Vector difference) const {
    const Floats d;
    Vector density = all(0);
    for (int level = 0; level < levels_.count(); ++level) {
      const Vector s = all(levels_.strengths[level].population_size) * difference;
      const Vector uphill = fixation(d, hn::Abs(s)).uphill;
      const Vector loss = hn::Min(s, all(0));
      const Vector gain = hn::Max(s, all(0));
      const Vector forward = total(rows_.change(level, pair));
      const Vector backward = total(rows_.change(level, pair ^ 1));
      density += (forward + backward) * hn::Log(d, uphill) + forward * loss - backward * gain -
                 hn::Load(d, exposure(level, pair)) * (uphill + loss) -
                 hn::Load(d, exposure(level, pair ^ 1)) * (uphill - gain);
    }
    return density;
  }

  const FloatMatrix& totals_;
  const CodonMutation& mutation_;
  const CodonGraph& graph_;
  const StrengthLevels& levels_;
  StatisticRows rows_;
  int column_;
  FloatMatrix& log_fitness_;
  FloatMatrix& exposures_;
  Vector log_total_;
  Vector sites_;
  Vector fitness_[kAminoAcids];
  Vector link_density_[kMaxPairs / 2];
};

void move_columns(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                  const ProfileBase& base, int passes, int begin, int end, Stream& stream, FloatMatrix& log_fitness) {
  // Where the prior is narrow and the data disagree with it, only steps get anywhere.
  constexpr double kShareAllWalk = 0.1;
  std::vector<FloatMatrix> prior_draws(passes, FloatMatrix(kAminoAcids, end - begin));
  for (FloatMatrix& draws : prior_draws) base.draw_profiles(0, draws, stream);
  FloatMatrix log_totals(1, end - begin);
  stream.fill_log_gamma(base.concentration(), log_totals.row(0));
  FloatMatrix exposures;
  for (int offset = 0; begin + offset < end; offset += kLanes) {
    ProfileLanes lanes(totals, mutation, levels, begin + offset, log_fitness, exposures, log_totals[0] + offset);
    HWY_ALIGN std::array<float, 2 * kAminoAcids * kLanes> uniforms;
    for (const FloatMatrix& draws : prior_draws) {
      stream.fill_uniform(uniforms);
      for (int a = 0; a < kAminoAcids; ++a) {
        lanes.move(a, base, stream.uniform() < kShareAllWalk, draws[a] + offset, &uniforms[2 * a * kLanes],
                   &uniforms[(2 * a + 1) * kLanes]);
      }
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
                   const ProfileBase& base, int passes, const StreamFamily& streams, FloatMatrix& log_fitness) {
  parallel_ranges(log_fitness.columns(), profile_grain(levels), [&](int begin, int end) {
    Stream stream = streams.at(begin);
    HWY_DYNAMIC_DISPATCH(move_columns)(totals, mutation, levels, base, passes, begin, end, stream, log_fitness);
  });
}

}  // namespace codonbayes
#endif
