#include "codonbayes/blocks/free_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

/// For each node of `given`, the node of `merged` whose branch holds its own.
std::vector<int> match_branches(const Tree& given, const Tree& merged) {
  std::unordered_map<std::string_view, int> by_name;
  for (int node = 1; node < merged.size(); ++node) by_name[merged.nodes[node].name] = node;
  std::vector<int> matches(given.size());
  for (int node = 1; node < given.size(); ++node) matches[node] = by_name[given.nodes[node].name];
  // The child of the root that has become the root lies on the branch of the other child.
  const int second_child = given.subtree_ends()[1];
  matches[1] = matches[1] == 0 ? matches[second_child] : matches[1];
  matches[second_child] = matches[second_child] == 0 ? matches[1] : matches[second_child];
  return matches;
}

/// Free lengths serve reversible processes, which cannot tell where on its branch the root lies. So histories always
/// run on the tree without that root. If the user keeps it, its branch is the sum of two lengths, split at random.
class FreeLengths final : public Branches {
 public:
  FreeLengths(Declarations& declared, const Settings& settings, const Tree& input);

  [[nodiscard]] const Tree& tree() const override { return tree_; }
  [[nodiscard]] std::span<const double> lengths() const override { return lengths_; }
  [[nodiscard]] const BranchEffects& effects() const override { return effects_; }
  [[nodiscard]] Tree reported_tree() const override;

  void start(Stream& stream) override;
  void draw_from_prior(Stream& stream) override;
  void take_given_values() override;
  void update(const SitesGiven& sites, bool adapting, Stream& stream) override;

 private:
  void update_mean(std::span<const RateStatistic> branches, Stream& stream);
  void sum_reported();

  double prior_log_median_;
  double prior_log_deviation_;
  Tree tree_;
  Tree reported_tree_;
  std::vector<int> branch_of_;  ///< For each reported node, the node of `tree_` whose branch holds its own.
  std::vector<int> pieces_;     ///< For each node of `tree_`, how many reported branches its branch holds.
  std::vector<double> reported_;
  std::vector<double> lengths_;
  BranchEffects effects_;
  double mean_;
  bool lengths_are_free_;
  bool mean_is_free_;
};

FreeLengths::FreeLengths(Declarations& declared, const Settings& settings, const Tree& input)
    : prior_log_median_(std::log(std::get<double>(settings.at("prior-branch-median")))),
      prior_log_deviation_(std::get<double>(settings.at("prior-branch-log-sd"))),
      tree_(merge_root_branches(input)),
      reported_tree_(std::get<bool>(settings.at("keep-root")) ? input : tree_),
      branch_of_(match_branches(reported_tree_, tree_)),
      pieces_(tree_.size()),
      reported_(reported_tree_.size()),
      lengths_(tree_.size()),
      effects_{.log_values = std::vector<double>(tree_.size())},
      mean_(std::exp(prior_log_median_)) {
  for (const int node : branch_of_) ++pieces_[node];
  declare_branches(declared, reported_tree_, reported_);
  const std::string unit(kLengthUnit);
  mean_is_free_ = declared.parameter({"branch_length_mean", "mean of the prior on branch lengths", unit}, {&mean_, 1},
                                     Domain::kPositive);
  lengths_are_free_ = declared.parameter({"branch_length", "branch length", unit, {"branch"}, Monitor::kSupporting},
                                         std::span(reported_).subspan(1), Domain::kPositive);
  declared.on_restore([this] { sum_reported(); });
  sum_reported();
}

Tree FreeLengths::reported_tree() const {
  Tree tree = reported_tree_;
  for (int node = 1; node < tree.size(); ++node) tree.nodes[node].length = reported_[node];
  return tree;
}

void FreeLengths::sum_reported() {
  std::ranges::fill(lengths_, 0);
  for (std::size_t node = 1; node < reported_.size(); ++node) lengths_[branch_of_[node]] += reported_[node];
}

// The input tree's lengths may be in any unit, so chains do not start from them. Short branches make the first
// histories nearly parsimonious, and lengths grow from there faster than they would shrink.
void FreeLengths::start(Stream& stream) {
  if (!lengths_are_free_) return;
  const double typical = 0.01 * std::exp(0.5 * stream.normal());
  for (double& length : std::span(reported_).subspan(1)) length = typical * std::exp(0.5 * stream.normal());
  sum_reported();
}

void FreeLengths::draw_from_prior(Stream& stream) {
  if (mean_is_free_) mean_ = std::exp(prior_log_median_ + prior_log_deviation_ * stream.normal());
  if (!lengths_are_free_ || tree_.has_lengths()) return take_given_values();
  for (double& length : std::span(reported_).subspan(1)) length = mean_ * stream.exponential();
  sum_reported();
}

void FreeLengths::take_given_values() {
  if (!lengths_are_free_) return;
  std::ranges::copy(given_lengths(reported_tree_), reported_.begin());
  sum_reported();
}

// Given the histories, length * (exposure + 1 / mean) is a gamma variate whose law does not depend on the mean. So the
// mean moves with the lengths integrated out, and each variate moves on its own.
void FreeLengths::update(const SitesGiven& sites, bool /*adapting*/, Stream& stream) {
  const auto branches = sites.statistics({});
  const double old_mean = mean_;
  if (mean_is_free_) update_mean(branches, stream);
  if (!lengths_are_free_) return;
  for (std::size_t node = 1; node < lengths_.size(); ++node) {
    const auto [events, exposure, log_factors] = branches[node];
    const double variate = lengths_[node] * (exposure + 1 / old_mean);
    lengths_[node] = overrelax_gamma(variate, events + pieces_[node], stream) / (exposure + 1 / mean_);
  }
  double share = stream.uniform();
  for (std::size_t node = 1; node < reported_.size(); ++node) {
    const int branch = branch_of_[node];
    if (pieces_[branch] == 2) share = 1 - share;
    reported_[node] = pieces_[branch] == 2 ? share * lengths_[branch] : lengths_[branch];
  }
  sum_reported();
}

void FreeLengths::update_mean(std::span<const RateStatistic> branches, Stream& stream) {
  Metropolis chain(stream, [&] {
    const double deviate = (std::log(mean_) - prior_log_median_) / prior_log_deviation_;
    // One factor 1 / mean for each length, and one from the log-normal density.
    double density = -deviate * deviate / 2 - static_cast<double>(reported_.size()) * std::log(mean_);
    for (std::size_t node = 1; node < lengths_.size(); ++node) {
      const auto [events, exposure, log_factors] = branches[node];
      density -= lengths_are_free_ ? (events + pieces_[node]) * std::log(exposure + 1 / mean_) : lengths_[node] / mean_;
    }
    return density;
  });
  double information = 1 / (prior_log_deviation_ * prior_log_deviation_);
  for (const RateStatistic& branch : branches.subspan(1))
    information += branch.exposure > 0 || !lengths_are_free_ ? 1 : 0;
  for (int move = 0; move < 2; ++move) chain.scale(mean_, 1 / std::sqrt(information));
}

}  // namespace

std::vector<Option> free_length_options() {
  return {
      {"keep-root", false, "give the two branches at the root a length each, as BayesCode does"},
      {"prior-branch-median", 0.05, "median of the log-normal prior on the mean branch length", 1e-6, 10},
      {"prior-branch-log-sd", 2.0, "standard deviation of the logarithm of the mean branch length", 1e-3, 10},
  };
}

std::unique_ptr<Branches> make_free_lengths(Declarations& declared, const Settings& settings, const Tree& tree) {
  return std::make_unique<FreeLengths>(declared, settings, tree);
}

}  // namespace codonbayes
