#include "codonbayes/blocks/free_lengths.hpp"

#include <algorithm>
#include <utility>

#include "length_prior.hpp"
#include "node_slides.hpp"

namespace codonbayes {
namespace {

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
  LengthPrior declare_prior(Declarations& declared, const Settings& settings) const;
  void sum_reported();

  Tree tree_;
  Tree reported_tree_;
  std::vector<int> branch_of_;  ///< For each reported node, the node of `tree_` whose branch holds its own.
  std::vector<double> reported_;
  std::vector<double> lengths_;
  BranchEffects effects_;
  LengthPrior prior_;
  bool lengths_are_free_;
};

FreeLengths::FreeLengths(Declarations& declared, const Settings& settings, const Tree& input)
    : tree_(merge_root_branches(input)),
      reported_tree_(std::get<bool>(settings.at("keep-root")) ? input : tree_),
      branch_of_(match_branches(reported_tree_, tree_)),
      reported_(reported_tree_.size()),
      lengths_(tree_.size()),
      effects_{.log_values = std::vector<double>(tree_.size())},
      prior_(declare_prior(declared, settings)) {
  const std::string unit(kLengthUnit);
  lengths_are_free_ = declared.parameter({"branch_length", "branch length", unit, {"branch"}, Monitor::kSupporting},
                                         std::span(reported_).subspan(1), Domain::kPositive);
  declared.on_restore([this] { sum_reported(); });
  sum_reported();
}

LengthPrior FreeLengths::declare_prior(Declarations& declared, const Settings& settings) const {
  declare_branches(declared, reported_tree_, reported_);
  std::vector<int> pieces(tree_.size());
  for (const int node : branch_of_) ++pieces[node];
  return {declared, settings, std::move(pieces)};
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

void FreeLengths::start(Stream& stream) {
  if (!lengths_are_free_) return;
  LengthPrior::start(reported_, stream);
  sum_reported();
}

void FreeLengths::draw_from_prior(Stream& stream) {
  prior_.draw_mean(stream);
  if (!lengths_are_free_ || tree_.has_lengths()) return take_given_values();
  prior_.draw_lengths(reported_, stream);
  sum_reported();
}

void FreeLengths::take_given_values() {
  if (!lengths_are_free_) return;
  std::ranges::copy(given_lengths(reported_tree_), reported_.begin());
  sum_reported();
}

void FreeLengths::update(const SitesGiven& sites, bool /*adapting*/, Stream& stream) {
  const FloatMatrix table = sites.profiles.table(sites.mutation, {});
  const SiteRates rates{sites.mutation, table, 1, sites.profiles.site_column(), sites.omegas};
  std::vector<RateStatistic> branches = branch_statistics(sites.histories, rates);
  prior_.update(branches, lengths_, lengths_are_free_, stream);
  if (!lengths_are_free_) return;
  if (const NodeSlides slides(sites.histories.trees(), {}); slides.any()) {
    const auto exit = [&](int site, int /*branch*/, int codon) { return rates.exit(site, codon, 0); };
    slides.update(std::move(branches), exit, prior_, sites.histories, lengths_, stream);
  }
  double share = stream.uniform();
  for (std::size_t node = 1; node < reported_.size(); ++node) {
    const int branch = branch_of_[node];
    if (prior_.pieces(branch) == 2) share = 1 - share;
    reported_[node] = prior_.pieces(branch) == 2 ? share * lengths_[branch] : lengths_[branch];
  }
  sum_reported();
}

}  // namespace

std::vector<Option> free_length_options() {
  std::vector<Option> options = LengthPrior::options();
  options.insert(options.begin(),
                 {"keep-root", false, "give the two branches at the root a length each, as BayesCode does"});
  return options;
}

std::unique_ptr<Branches> make_free_lengths(Declarations& declared, const Settings& settings, const Tree& tree) {
  return std::make_unique<FreeLengths>(declared, settings, tree);
}

}  // namespace codonbayes
