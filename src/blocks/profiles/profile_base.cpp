#include "profile_base.hpp"

#include <cmath>

#include "codonbayes/numeric/moves.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

/// All that some profiles say about their Dirichlet law. Densities are on their log ratios.
struct ProfileSums {
  explicit ProfileSums(const FloatMatrix& log_fitness) : profiles(log_fitness.columns()) {
    for (int column = 0; column < log_fitness.columns(); ++column) {
      for (int a = 0; a < kAminoAcids; ++a) of_logs[a] += log_fitness[a][column];
    }
  }

  [[nodiscard]] double term(int a, double shape) const {
    return shape * of_logs[a] - profiles * log_gamma_function(shape);
  }
  [[nodiscard]] double log_density(double concentration, const AminoAcidVector& centre) const {
    double density = profiles * log_gamma_function(concentration);
    for (int a = 0; a < kAminoAcids; ++a) density += term(a, concentration * centre[a]);
    return density;
  }

  double profiles;
  AminoAcidVector of_logs{};
};

}  // namespace

std::vector<Option> ProfileBase::options() {
  return {
      {"prior-base-concentration-mean", 20.0, "mean of the exponential prior on the concentration of its base", 0.1,
       1e4},
      {"prior-base-centre-shape", 1.0, "shape of the symmetric Dirichlet prior on the centre of its base", 0.5},
  };
}

ProfileBase::ProfileBase(Declarations& declared, const Settings& settings)
    : prior_mean_(std::get<double>(settings.at("prior-base-concentration-mean"))),
      prior_centre_shape_(std::get<double>(settings.at("prior-base-centre-shape"))) {
  concentration_is_free_ = declared.parameter(
      {"base_concentration", "concentration of the base of the profiles", "", {}, Monitor::kSupporting},
      {&concentration_, 1}, Domain::kPositive);
  centre_is_free_ = declared.parameter({"base_centre", "mean of the base of the profiles", "", {"amino_acid"}}, centre_,
                                       Domain::kSimplex);
}

void ProfileBase::draw_profiles(int first, FloatMatrix& log_fitness, Stream& stream) const {
  for (int a = 0; a < kAminoAcids; ++a) stream.fill_log_gamma(shape(a), log_fitness.row(a).subspan(first));
}

void ProfileBase::start(Stream& stream) {
  if (concentration_is_free_) concentration_ = 8 * std::exp(0.5 * stream.normal());
  if (centre_is_free_) stream.fill_dirichlet(10, centre_);
}

void ProfileBase::draw_from_prior(Stream& stream) {
  if (concentration_is_free_) concentration_ = prior_mean_ * stream.exponential();
  if (centre_is_free_) stream.fill_dirichlet(prior_centre_shape_, centre_);
}

double ProfileBase::concentration_if_scaled(double log_factor) const {
  return concentration_is_free_ ? concentration_ * std::exp(-log_factor) : concentration_;
}

double ProfileBase::log_density_if_scaled(const FloatMatrix& log_fitness, int scaled_ratios, double log_factor) const {
  const double concentration = concentration_if_scaled(log_factor);
  return ProfileSums(log_fitness).log_density(concentration, centre_) - concentration / prior_mean_ +
         scaled_ratios * log_factor + std::log(concentration);
}

void ProfileBase::update(const FloatMatrix& log_fitness, Stream& stream) {
  const ProfileSums sums(log_fitness);
  const double profiles = sums.profiles;
  const auto term = [&](int a) { return sums.term(a, shape(a)); };
  if (centre_is_free_) {
    const int offset = 1 + stream.below(kAminoAcids - 1);
    for (int a = 0; a < kAminoAcids; ++a) {
      const int b = (a + offset) % kAminoAcids;
      Metropolis chain(
          stream, [&] { return term(a) + term(b) + (prior_centre_shape_ - 1) * std::log(centre_[a] * centre_[b]); });
      const double information = prior_centre_shape_ + profiles * (1 + (shape(a) + shape(b)) / 3);
      chain.transfer(centre_[a], centre_[b], std::sqrt(2 / information));
    }
  }
  if (concentration_is_free_) {
    Metropolis chain(stream, [&] { return sums.log_density(concentration_, centre_) - concentration_ / prior_mean_; });
    for (int move = 0; move < 2; ++move) chain.scale(concentration_, 1 / std::sqrt(1 + 16 * profiles));
  }
}

}  // namespace codonbayes
