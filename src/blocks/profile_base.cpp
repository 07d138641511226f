#include "profile_base.hpp"

#include <cmath>

#include "codonbayes/numeric/moves.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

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

void ProfileBase::update(const FloatMatrix& log_fitness, Stream& stream) {
  const double profiles = log_fitness.columns();
  AminoAcidVector sum_of_logs{};
  for (int column = 0; column < log_fitness.columns(); ++column) {
    for (int a = 0; a < kAminoAcids; ++a) sum_of_logs[a] += log_fitness[a][column];
  }
  const auto term = [&](int a) { return shape(a) * sum_of_logs[a] - profiles * log_gamma_function(shape(a)); };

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
    Metropolis chain(stream, [&] {
      double density = profiles * log_gamma_function(concentration_) - concentration_ / prior_mean_;
      for (int a = 0; a < kAminoAcids; ++a) density += term(a);
      return density;
    });
    for (int move = 0; move < 2; ++move) chain.scale(concentration_, 1 / std::sqrt(1 + 16 * profiles));
  }
}

}  // namespace codonbayes
