#include "codonbayes/blocks/branch_lengths.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

// Time and memory grow with the number of mutations on a branch. All signal is gone long before this.
constexpr double kLongestBranch = 1000;

}  // namespace

std::vector<Option> BranchLengths::options() {
  return {
      {"keep-root", false, "give the two branches at the root a length each, as BayesCode does"},
      {"prior-branch-median", 0.05, "median of the log-normal prior on the mean branch length", 1e-6, 10},
      {"prior-branch-log-sd", 2.0, "standard deviation of the logarithm of the mean branch length", 1e-3, 10},
  };
}

Tree BranchLengths::tree_for(const Tree& input, const Settings& settings) {
  return std::get<bool>(settings.at("keep-root")) ? input : merge_root_branches(input);
}

BranchLengths::BranchLengths(Declarations& declared, const Settings& settings, const Tree& tree)
    : prior_log_median_(std::log(std::get<double>(settings.at("prior-branch-median")))),
      prior_log_deviation_(std::get<double>(settings.at("prior-branch-log-sd"))),
      lengths_(tree.size()),
      mean_(std::exp(prior_log_median_)) {
  declare_branches(declared, tree);
  const std::string unit = "mutations per nucleotide";
  declared.derived_scalar({"tree_length", "sum of the branch lengths", unit, {}, Monitor::kHeadline},
                          [this] { return std::accumulate(lengths_.begin(), lengths_.end(), 0.0); });
  mean_is_free_ = declared.parameter({"branch_length_mean", "mean of the prior on branch lengths", unit}, {&mean_, 1},
                                     Domain::kPositive);
  lengths_are_free_ = declared.parameter({"branch_length", "branch length", unit, {"branch"}, Monitor::kSupporting},
                                         std::span(lengths_).subspan(1), Domain::kPositive);
}

// The input tree's lengths may be in any unit, so chains do not start from them.
void BranchLengths::start(Stream& stream) {
  if (!lengths_are_free_) return;
  const double typical = 0.05 * std::exp(0.5 * stream.normal());
  for (double& length : std::span(lengths_).subspan(1)) length = typical * std::exp(0.5 * stream.normal());
}

void BranchLengths::draw_from_prior(Stream& stream) {
  if (mean_is_free_) mean_ = std::exp(prior_log_median_ + prior_log_deviation_ * stream.normal());
  if (!lengths_are_free_) return;
  for (double& length : std::span(lengths_).subspan(1)) length = mean_ * stream.exponential();
}

void BranchLengths::take_from(const Tree& tree) {
  if (!lengths_are_free_) return;
  for (int node = 1; node < tree.size(); ++node) {
    const auto& length = tree.nodes[node].length;
    if (!length)
      throw InputError({"tree"}, "the tree has no branch lengths", "give a tree with a length on every branch");
    if (*length > kLongestBranch) {
      throw InputError({"tree"},
                       fmt::format("the branch to '{}' has length {}, and the limit is {}", tree.nodes[node].name,
                                   *length, kLongestBranch),
                       "give lengths in mutations per nucleotide, not in years");
    }
    lengths_[node] = *length;
  }
}

// Given the histories, length * (exposure + 1 / mean) is a gamma variate whose law does not depend on the mean. So the
// mean moves with the lengths integrated out, and each variate moves on its own.
void BranchLengths::update(std::span<const RateStatistic> branches, Stream& stream) {
  const double old_mean = mean_;
  if (mean_is_free_) update_mean(branches, stream);
  if (!lengths_are_free_) return;
  for (std::size_t node = 1; node < lengths_.size(); ++node) {
    const auto [events, exposure] = branches[node];
    const double variate = lengths_[node] * (exposure + 1 / old_mean);
    lengths_[node] = overrelax_gamma(variate, events + 1, stream) / (exposure + 1 / mean_);
  }
}

void BranchLengths::update_mean(std::span<const RateStatistic> branches, Stream& stream) {
  Metropolis chain(stream, [&] {
    const double deviate = (std::log(mean_) - prior_log_median_) / prior_log_deviation_;
    double density = -deviate * deviate / 2 - static_cast<double>(lengths_.size()) * std::log(mean_);
    for (std::size_t node = 1; node < lengths_.size(); ++node) {
      const auto [events, exposure] = branches[node];
      density -= lengths_are_free_ ? (events + 1) * std::log(exposure + 1 / mean_) : lengths_[node] / mean_;
    }
    return density;
  });
  double information = 1 / (prior_log_deviation_ * prior_log_deviation_);
  for (const RateStatistic& branch : branches.subspan(1))
    information += branch.exposure > 0 || !lengths_are_free_ ? 1 : 0;
  for (int move = 0; move < 2; ++move) chain.scale(mean_, 1 / std::sqrt(information));
}

void declare_branches(Declarations& declared, const Tree& tree) {
  std::vector<std::string> labels;
  for (int node = 1; node < tree.size(); ++node) labels.push_back(tree.nodes[node].name);
  declared.dimension("branch", std::move(labels));
  declared.tree(to_newick(tree));
}

}  // namespace codonbayes
