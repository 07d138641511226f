#include "jump_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

double rate_of_rung(int rung) { return std::exp2(static_cast<double>(rung) / kRungsPerDoubling); }

int rung_above(double rate) { return static_cast<int>(std::ceil(kRungsPerDoubling * std::log2(rate))); }

JumpCounts::JumpCounts(std::span<const double> lengths, double rate, const Truncation& truncation)
    : start_{0}, spare_(truncation.spare) {
  auto& [floats, doubles] = weights_;
  PoissonHead head;
  for (const double length : lengths) {
    poisson_head(rate * length, truncation.tail, truncation.least, truncation.spare, head);
    const auto& probabilities = head.probabilities;
    doubles.insert(doubles.end(), probabilities.begin(), probabilities.end());
    start_.push_back(static_cast<int>(doubles.size()));
    tail_[0].push_back(1 - std::accumulate(probabilities.begin(), probabilities.begin() + head.needed, 0.0));
    tail_[1].push_back(1 - std::accumulate(probabilities.begin(), probabilities.end(), 0.0));
    most_terms_ = std::max(most_terms_, static_cast<int>(probabilities.size()));
  }
  floats.assign(doubles.begin(), doubles.end());
}

const JumpCounts& JumpCountLadder::at(int rung) {
  const std::lock_guard lock(mutex_);
  return rungs_.try_emplace(rung, lengths_, rate_of_rung(rung), truncation_).first->second;
}

}  // namespace codonbayes
