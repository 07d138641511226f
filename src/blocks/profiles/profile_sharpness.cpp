#include "profile_sharpness.hpp"

#include <cmath>
#include <vector>

#include "codonbayes/numeric/moves.hpp"
#include "codonbayes/numeric/special.hpp"
#include "profile_moves.hpp"

namespace codonbayes {
namespace {

/// A gamma variate as two numbers whose laws hardly depend on its shape. It is a variate of shape + 1, which is
/// d (1 + z / (3 sqrt(d)))^3 for d = shape + 2/3 and a nearly normal z, times a uniform number to the power 1 / shape.
struct GammaScores {
  double z;
  double log_uniform;
};

class ScoredGamma {
 public:
  explicit ScoredGamma(double shape)
      : shape_(shape),
        d_(shape + 2.0 / 3),
        log_d_(std::log(d_)),
        spread_(1 / std::sqrt(9 * d_)),
        log_constant_((shape + 0.5) * log_d_ - log_gamma_function(shape + 1)) {}

  /// Draws them given the variate: adding an exponential one gives that of shape + 1.
  [[nodiscard]] GammaScores scores(double log_variate, Stream& stream) const {
    const double log_larger = std::log(std::exp(log_variate) + stream.exponential());
    return {std::expm1((log_larger - log_d_) / 3) / spread_, shape_ * (log_variate - log_larger)};
  }

  /// Also adds to the log density of the scores, which is not a number if there is no such variate.
  [[nodiscard]] double log_variate(GammaScores scores, double& log_density) const {
    const double root = 1 + spread_ * scores.z;
    const double log_cube = 3 * std::log(root);
    log_density += log_constant_ + d_ * (log_cube - root * root * root);
    return log_d_ + log_cube + scores.log_uniform / shape_;
  }

 private:
  double shape_;
  double d_;
  double log_d_;
  double spread_;
  double log_constant_;
};

}  // namespace

void move_sharpness(const std::function<double(const FloatMatrix&)>& log_likelihood, double deviation, Stream& stream,
                    ProfileBase& base, FloatMatrix& log_fitness) {
  // A profile times a gamma total is a set of independent gamma variates.
  const int columns = log_fitness.columns();
  normalise_profiles(log_fitness);
  std::vector<float> log_totals(columns);
  stream.fill_log_gamma(base.concentration(), log_totals);
  std::vector<GammaScores> scores;
  for (int a = 0; a < kAminoAcids; ++a) {
    const ScoredGamma law(base.shape(a));
    for (int column = 0; column < columns; ++column)
      scores.push_back(law.scores(log_fitness[a][column] + log_totals[column], stream));
  }

  double log_factor = 0;
  const auto set_profiles = [&] {
    double log_prior = base.log_density_if_scaled({}, 0, log_factor);
    for (int a = 0; a < kAminoAcids; ++a) {
      const ScoredGamma law(base.shape(a) * std::exp(-log_factor));
      for (int column = 0; column < columns; ++column)
        log_fitness[a][column] = static_cast<float>(law.log_variate(scores[a * columns + column], log_prior));
    }
    return log_prior;
  };
  Metropolis chain(stream, [&] {
    const double log_prior = set_profiles();
    return std::isnan(log_prior) ? log_prior : log_prior + log_likelihood(log_fitness);
  });
  for (int move = 0; move < 2; ++move) chain.shift(log_factor, deviation);
  set_profiles();
  base.scale(log_factor);
}

}  // namespace codonbayes
