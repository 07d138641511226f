#include "adaptive_walk.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/laplace.hpp"
#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {

bool Walker::offer(Point proposal, Stream& stream) {
  const double proposed = log_density_(proposal);
  if (!stream.accept(proposed - current_)) return false;
  point_ = std::move(proposal);
  current_ = proposed;
  return true;
}

void Walker::leap(std::size_t place, Stream& stream) {
  Point proposal = point_;
  proposal[place] += step_of_any_size(stream);
  offer(std::move(proposal), stream);
}

double step_of_any_size(Stream& stream) {
  const double size = 4 * std::exp(-3.5 * stream.uniform());
  return size * bactrian_step(stream);
}

AdaptiveWalk::AdaptiveWalk(Declarations& declared, const std::string& name, std::size_t size)
    : size_(size), mean_(size), covariance_(size * size), directions_(size * size), log_steps_(size) {
  constexpr double kFirstDeviation = 0.25;
  for (std::size_t place = 0; place < size; ++place) {
    directions_[place * (size + 1)] = kFirstDeviation;
    covariance_[place * (size + 1)] = kFirstDeviation * kFirstDeviation;
  }
  declared.hidden(name + "_sweeps", {&sweeps_, 1});
  declared.hidden(name + "_mean", mean_);
  declared.hidden(name + "_covariance", covariance_);
  declared.hidden(name + "_directions", directions_);
  declared.hidden(name + "_log_steps", log_steps_);
}

void AdaptiveWalk::sweep(Walker& walker, bool adapting, Stream& stream) {
  constexpr double kBestAcceptance = 0.3;
  constexpr double kLargestLogStep = 4;
  for (std::size_t direction = 0; direction < size_; ++direction) {
    double& log_step = log_steps_[direction];
    const double step = kBestStep * std::exp(log_step) * bactrian_step(stream);
    Point proposal = walker.point();
    for (std::size_t place = direction; place < size_; ++place)
      proposal[place] += step * directions_[direction * size_ + place];
    const double accepted = walker.offer(std::move(proposal), stream) ? 1 : 0;
    if (!adapting) continue;
    log_step =
        std::clamp(log_step + (accepted - kBestAcceptance) / std::sqrt(sweeps_ + 4), -kLargestLogStep, kLargestLogStep);
  }
  if (adapting && size_ > 0) learn(walker.point());
}

void AdaptiveWalk::learn(const Point& point) {
  if (sweeps_++ == 0) mean_.assign(point.begin(), point.end());
  // Weights that grow as the fourth power of the sweep's number forget the way in from the start.
  const double weight = 5 / (sweeps_ + 20);
  Point deviations(size_);
  for (std::size_t place = 0; place < size_; ++place) {
    deviations[place] = point[place] - mean_[place];
    mean_[place] += weight * deviations[place];
  }

  // Correlations are believed only once the sweeps are many more than the coordinates.
  const double belief = sweeps_ / (sweeps_ + 3 * static_cast<double>(size_));
  constexpr double kLeastVariance = 1e-8;
  for (std::size_t row = 0, at = 0; row < size_; ++row) {
    for (std::size_t column = 0; column < size_; ++column, ++at) {
      covariance_[at] = (1 - weight) * (covariance_[at] + weight * deviations[row] * deviations[column]);
      directions_[at] = row == column ? covariance_[at] + kLeastVariance : belief * covariance_[at];
    }
  }
  factor_cholesky(directions_, static_cast<int>(size_));
}

}  // namespace codonbayes
