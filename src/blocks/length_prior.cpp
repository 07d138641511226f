#include "length_prior.hpp"

#include <cmath>
#include <numeric>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {

std::vector<Option> LengthPrior::options() {
  return {
      {"prior-branch-median", 0.05, "median of the log-normal prior on the mean branch length", 1e-6, 10},
      {"prior-branch-log-sd", 2.0, "standard deviation of the logarithm of the mean branch length", 1e-3, 10},
  };
}

LengthPrior::LengthPrior(Declarations& declared, const Settings& settings, std::vector<int> pieces)
    : prior_log_median_(std::log(std::get<double>(settings.at("prior-branch-median")))),
      prior_log_deviation_(std::get<double>(settings.at("prior-branch-log-sd"))),
      pieces_(std::move(pieces)),
      mean_(std::exp(prior_log_median_)),
      mean_is_free_(declared.parameter(
          {std::string(kLengthMeanName), "mean of the prior on branch lengths", std::string(kLengthUnit)}, {&mean_, 1},
          Domain::kPositive)) {}

// The input tree's lengths may be in any unit, so chains do not start from them. Short branches make the first
// histories nearly parsimonious, and lengths grow from there faster than they would shrink.
void LengthPrior::start(std::span<double> lengths, Stream& stream) {
  const double typical = 0.01 * std::exp(0.5 * stream.normal());
  for (double& length : lengths.subspan(1)) length = typical * std::exp(0.5 * stream.normal());
}

void LengthPrior::draw_mean(Stream& stream) {
  if (mean_is_free_) mean_ = std::exp(prior_log_median_ + prior_log_deviation_ * stream.normal());
}

void LengthPrior::draw_lengths(std::span<double> lengths, Stream& stream) const {
  for (double& length : lengths.subspan(1)) length = mean_ * stream.exponential();
}

// Given the histories, length * (exposure + 1 / mean) is a gamma variate whose law does not depend on the mean. So the
// mean moves with the lengths integrated out, and each variate moves on its own.
void LengthPrior::update(std::span<const RateStatistic> branches, std::span<double> lengths, bool lengths_are_free,
                         Stream& stream) {
  const double old_mean = mean_;
  if (mean_is_free_) update_mean(branches, lengths, lengths_are_free, stream);
  if (!lengths_are_free) return;
  for (std::size_t node = 1; node < lengths.size(); ++node) {
    const auto [events, exposure, log_factors] = branches[node];
    const double variate = lengths[node] * (exposure + 1 / old_mean);
    lengths[node] = overrelax_gamma(variate, events + pieces_[node], stream) / (exposure + 1 / mean_);
  }
}

void LengthPrior::update_mean(std::span<const RateStatistic> branches, std::span<const double> lengths,
                              bool lengths_are_free, Stream& stream) {
  // One factor 1 / mean for each piece, and one from the log-normal density.
  const double factors = std::accumulate(pieces_.begin() + 1, pieces_.end(), 1);
  Metropolis chain(stream, [&] {
    const double deviate = (std::log(mean_) - prior_log_median_) / prior_log_deviation_;
    double density = -deviate * deviate / 2 - factors * std::log(mean_);
    for (std::size_t node = 1; node < lengths.size(); ++node) {
      const auto [events, exposure, log_factors] = branches[node];
      density -= lengths_are_free ? (events + pieces_[node]) * std::log(exposure + 1 / mean_) : lengths[node] / mean_;
    }
    return density;
  });
  double information = 1 / (prior_log_deviation_ * prior_log_deviation_);
  for (const RateStatistic& branch : branches.subspan(1))
    information += branch.exposure > 0 || !lengths_are_free ? 1 : 0;
  for (int move = 0; move < 2; ++move) chain.scale(mean_, 1 / std::sqrt(information));
}

}  // namespace codonbayes
