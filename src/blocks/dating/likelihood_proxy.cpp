#include "likelihood_proxy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "codonbayes/numeric/symmetric_eigen.hpp"

namespace codonbayes {
namespace {

double dot_product(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

/// Returns false if next to nothing of the vector lies outside the basis.
bool make_orthonormal(std::vector<double>& vector, const Values& basis) {
  const double before = dot_product(vector, vector);
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::vector<double>& other : basis) {
      const double overlap = dot_product(vector, other);
      for (std::size_t at = 0; at < vector.size(); ++at) vector[at] -= overlap * other[at];
    }
  }
  const double after = dot_product(vector, vector);
  if (!(after > 1e-10 * before)) return false;
  for (double& value : vector) value /= std::sqrt(after);
  return true;
}

}  // namespace

LikelihoodProxy::LikelihoodProxy(Declarations& declared, const std::string& name, Likelihood likelihood,
                                 std::vector<double> ceilings, int lengths, double first_curvature)
    : likelihood_(std::move(likelihood)),
      ceilings_(std::move(ceilings)),
      size_(static_cast<int>(ceilings_.size())),
      lengths_(lengths),
      current_{std::vector<double>(size_), std::vector<double>(size_), std::vector<double>(size_)},
      proposed_(current_),
      mean_(size_),
      variance_(size_),
      scales_(size_, std::sqrt(first_curvature)) {
  const auto keep = [&](const char* part, std::vector<double>& values) {
    declared.hidden(
        name + part, [&values] { return values; }, [&values](const std::vector<double>& saved) { values = saved; });
  };
  keep("_point", current_.point);
  keep("_gradient", current_.gradient);
  keep("_noise", current_.noise);
  keep("_mean", mean_);
  keep("_variance", variance_);
  keep("_scales", scales_);
  keep("_excess", excess_);
  keep("_modes", modes_);
  declared.hidden(name + "_lnL", {&current_.log_likelihood, 1});
}

void LikelihoodProxy::start(std::vector<double> point, Stream& stream) {
  mean_ = current_.point = std::move(point);
  current_.log_likelihood = likelihood_(current_.point, current_.gradient);
  for (double& value : current_.noise) value = stream.normal();
}

void LikelihoodProxy::observe(double weight) {
  for (int at = 0; at < size_; ++at) {
    const double deviation = current_.point[at] - mean_[at];
    mean_[at] += weight * deviation;
    variance_[at] = (1 - weight) * (variance_[at] + weight * deviation * deviation);
  }
}

// Differences over the width of the posterior average a curvature that varies, as that of a small gamma shape does.
double LikelihoodProxy::reach(int coordinate) const {
  const double room = std::min(mean_[coordinate], ceilings_[coordinate] - mean_[coordinate]);
  return std::clamp(1.5 * std::sqrt(variance_[coordinate]), 0.01 * room, 0.7 * room);
}

std::vector<double> LikelihoodProxy::bend(std::span<const double> step) const {
  std::vector<double> point(size_);
  std::vector<double> gradient(size_);
  std::vector<double> difference(size_);
  for (const double side : {-1.0, 1.0}) {
    for (int at = 0; at < size_; ++at) point[at] = mean_[at] + side * step[at];
    likelihood_(point, gradient);
    for (int at = 0; at < size_; ++at) difference[at] -= std::isfinite(gradient[at]) ? side * gradient[at] / 2 : 0;
  }
  return difference;
}

void LikelihoodProxy::learn(int modes, Stream& stream) {
  learn_diagonal(stream);
  learn_modes(std::min(size_, size_ - lengths_ + modes), stream);
}

// Lengths that are probed together lie apart, and with random signs their effects on each other tend to cancel.
void LikelihoodProxy::learn_diagonal(Stream& stream) {
  constexpr double kLeastRelativeCurvature = 0.1;
  const int groups = std::min(lengths_, 5);
  for (int probe = 0; probe < groups + size_ - lengths_; ++probe) {
    std::vector<double> step(size_);
    for (int at = 0; at < size_; ++at) {
      if ((at < lengths_ ? at % groups : groups + at - lengths_) == probe)
        step[at] = std::copysign(reach(at), stream.uniform() - 0.5);
    }
    const std::vector<double> bent = bend(step);
    for (int at = 0; at < size_; ++at) {
      if (step[at] == 0) continue;
      scales_[at] = std::sqrt(std::abs(bent[at] / step[at]) + kLeastRelativeCurvature / (mean_[at] * mean_[at]));
    }
  }
}

// Rayleigh-Ritz on a Krylov space, which starts from the other coordinates and from a stretch of all lengths.
void LikelihoodProxy::learn_modes(int rank, Stream& stream) {
  constexpr double kLeastCurvature = 0.02;
  Values candidates(size_ - lengths_ + 1, std::vector<double>(size_));
  for (int at = 0; at < lengths_; ++at) candidates.back()[at] = mean_[at] * scales_[at];
  for (int at = lengths_; at < size_; ++at) candidates[at - lengths_][at] = 1;
  Values basis;
  Values products;
  for (std::size_t next = 0; std::ssize(basis) < rank; ++next) {
    if (next == candidates.size())
      std::ranges::generate(candidates.emplace_back(size_), [&] { return stream.normal(); });
    std::vector<double> direction = std::move(candidates[next]);
    if (!make_orthonormal(direction, basis)) continue;
    double distance = INFINITY;
    for (int at = 0; at < size_; ++at) distance = std::min(distance, reach(at) * scales_[at] / std::abs(direction[at]));
    std::vector<double> step(size_);
    for (int at = 0; at < size_; ++at) step[at] = distance * direction[at] / scales_[at];
    std::vector<double> product = bend(step);
    for (int at = 0; at < size_; ++at) product[at] /= distance * scales_[at];
    basis.push_back(std::move(direction));
    products.push_back(product);
    candidates.push_back(std::move(product));
  }

  DoubleMatrix projected(rank, rank);
  for (int row = 0; row < rank; ++row) {
    for (int column = 0; column <= row; ++column)
      projected[row][column] =
          (dot_product(basis[row], products[column]) + dot_product(basis[column], products[row])) / 2;
  }
  const SymmetricEigen eigen = symmetric_eigen(projected);
  excess_.resize(rank);
  modes_.assign(static_cast<std::size_t>(size_) * rank, 0);
  for (int mode = 0; mode < rank; ++mode) {
    excess_[mode] = std::max(std::abs(eigen.values[mode]), kLeastCurvature) - 1;
    for (int part = 0; part < rank; ++part) {
      for (int at = 0; at < size_; ++at) modes_[at * rank + mode] += eigen.vectors[mode][part] * basis[part][at];
    }
  }
}

std::vector<double> LikelihoodProxy::curved(std::vector<double> vector, double power) const {
  const std::size_t rank = excess_.size();
  std::vector<double> along(rank);
  for (std::size_t at = 0; at < vector.size(); ++at) {
    for (std::size_t mode = 0; mode < rank; ++mode) along[mode] += vector[at] * modes_[at * rank + mode];
  }
  for (std::size_t mode = 0; mode < rank; ++mode) along[mode] *= std::pow(1 + excess_[mode], power) - 1;
  for (std::size_t at = 0; at < vector.size(); ++at)
    vector[at] += dot_product(along, std::span(modes_).subspan(at * rank, rank));
  return vector;
}

void LikelihoodProxy::begin(double tether, Stream& stream) {
  // The noise that a move leaves points back to where it came from, so its opposite carries the motion on.
  constexpr double kPersistence = 0.8;
  for (double& value : current_.noise)
    value = std::sqrt(1 - kPersistence * kPersistence) * stream.normal() - kPersistence * value;
  tether_ = tether;
  pull_ = curved(current_.noise, 0.5);
  for (int at = 0; at < size_; ++at) pull_[at] = std::sqrt(tether) * pull_[at] + current_.gradient[at] / scales_[at];
  shift_.assign(size_, 0);
  along_modes_.assign(excess_.size(), 0);
  settled_along_modes_ = along_modes_;
}

void LikelihoodProxy::set(int coordinate, double value) {
  const double before = shift_[coordinate];
  const double after = (value - current_.point[coordinate]) * scales_[coordinate];
  settled_shifts_.emplace_back(coordinate, before);
  shift_[coordinate] = after;
  diagonal_change_ += (after - before) * (pull_[coordinate] - (1 + tether_) * (after + before) / 2);
  const std::size_t rank = excess_.size();
  const double* const row = modes_.data() + coordinate * rank;
  for (std::size_t mode = 0; mode < rank; ++mode) along_modes_[mode] += (after - before) * row[mode];
}

double LikelihoodProxy::change() const {
  double squares = 0;
  for (std::size_t mode = 0; mode < excess_.size(); ++mode) {
    const double after = along_modes_[mode];
    const double before = settled_along_modes_[mode];
    squares += excess_[mode] * (after - before) * (after + before);
  }
  return diagonal_change_ - (1 + tether_) * squares / 2;
}

void LikelihoodProxy::settle(bool keep) {
  if (settled_shifts_.empty()) return;
  if (keep) {
    settled_along_modes_ = along_modes_;
  } else {
    along_modes_ = settled_along_modes_;
    for (auto one = settled_shifts_.rbegin(); one != settled_shifts_.rend(); ++one) shift_[one->first] = one->second;
  }
  settled_shifts_.clear();
  diagonal_change_ = 0;
}

double LikelihoodProxy::evaluate(std::vector<double> point) {
  proposed_.point = std::move(point);
  proposed_.log_likelihood = likelihood_(proposed_.point, proposed_.gradient);
  return proposed_.log_likelihood - current_.log_likelihood;
}

double LikelihoodProxy::propose(std::vector<double> point) {
  const double gain = evaluate(std::move(point));
  for (int at = 0; at < size_; ++at) shift_[at] = (proposed_.point[at] - current_.point[at]) * scales_[at];
  std::vector<double> noise = curved(shift_, 1);
  const double stand_in = dot_product(pull_, shift_) - (1 + tether_) * dot_product(shift_, noise) / 2;
  for (int at = 0; at < size_; ++at)
    noise[at] = (pull_[at] - proposed_.gradient[at] / scales_[at] - (1 + tether_) * noise[at]) / std::sqrt(tether_);
  proposed_.noise = curved(std::move(noise), -0.5);
  return gain - stand_in +
         (dot_product(current_.noise, current_.noise) - dot_product(proposed_.noise, proposed_.noise)) / 2;
}

void LikelihoodProxy::accept() { std::swap(current_, proposed_); }

void LikelihoodProxy::force() {
  proposed_.noise = current_.noise;
  accept();
}

}  // namespace codonbayes
