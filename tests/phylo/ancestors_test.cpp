#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/dense_sites.hpp"
#include "codonbayes/process/substitution_models.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

/// Goes through every assignment of states to the inner nodes.
class Enumeration {
 public:
  Enumeration(const Tree& tree, const DensePart& part) : tree_(tree), part_(part) {
    for (const std::vector<int>& generators : part.mixture.generator_of) {
      transitions_.emplace_back(1);
      for (int node = 1; node < tree.size(); ++node) {
        const DoubleMatrix& generator = part.mixture.generators[generators[part.branch_class[node]]];
        dense::Matrix rates{};
        for (int from = 0; from < states(); ++from) std::ranges::copy(generator.row(from), rates[from].begin());
        transitions_.back().push_back(dense::exponential(rates, part.mixture.lengths[node]));
      }
    }
  }

  /// The probability that each node has one of the codons that `allowed` gives it.
  [[nodiscard]] double probability(const std::vector<CodonSet>& allowed) const {
    std::vector<int> state(tree_.size());
    double total = 0;
    for (int carry = 0; carry < tree_.size();) {
      for (std::size_t one = 0; one < transitions_.size(); ++one) {
        double product = part_.mixture.weights[one];
        for (int node = 0; node < tree_.size() && product > 0; ++node) {
          double sum = 0;
          for (int own = 0; own < states(); ++own) {
            if ((allowed[node] >> part_.states[own] & 1) == 0 || (!tree_.is_tip(node) && own != state[node])) continue;
            sum += node == 0 ? part_.mixture.frequencies[own]
                             : transitions_[one][node][state[tree_.nodes[node].parent]][own];
          }
          product *= sum;
        }
        total += product;
      }
      for (carry = 0; carry < tree_.size() && (tree_.is_tip(carry) || ++state[carry] == states());) state[carry++] = 0;
    }
    return total;
  }

  /// The highest probability of any states at these nodes.
  [[nodiscard]] double highest(const std::vector<CodonSet>& allowed, const std::vector<int>& nodes) const {
    double best = 0;
    for (int number = 0; number < std::pow(states(), nodes.size()); ++number) {
      std::vector<CodonSet> narrowed = allowed;
      int rest = number;
      for (const int node : nodes)
        narrowed[node] = CodonSet{1} << part_.states[std::exchange(rest, rest / states()) % states()];
      best = std::max(best, probability(narrowed));
    }
    return best;
  }

 private:
  [[nodiscard]] int states() const { return static_cast<int>(part_.states.size()); }

  const Tree& tree_;
  const DensePart& part_;
  std::vector<std::vector<dense::Matrix>> transitions_;
};

/// Three codons, whose classes of sites favour different changes.
DensePart random_part(const Tree& tree, int classes, Stream& random) {
  DensePart part{.mixture = {std::vector<double>(3), {}, std::vector<double>(classes), {}, {}},
                 .branch_class = {},
                 .states = {codon_named("AAC"), codon_named("CCC"), codon_named("TTT")}};
  random.fill_dirichlet(5, part.mixture.frequencies);
  random.fill_dirichlet(5, part.mixture.weights);
  for (int one = 0; one < 2 * classes; ++one) {
    const std::vector exchangeabilities{random.exponential(), random.exponential(), random.exponential()};
    part.mixture.generators.push_back(unit_generator(exchangeabilities, part.mixture.frequencies));
    const double speed = 2 * random.exponential();
    for (double& rate : part.mixture.generators.back().all()) rate *= speed;
    if (one % 2 == 1) part.mixture.generator_of.push_back({one - 1, one});
  }
  for (int node = 0; node < tree.size(); ++node) {
    part.mixture.lengths.push_back(0.3 * random.exponential());
    part.branch_class.push_back(random.below(2));
  }
  return part;
}

void expect_enumerated_site(const Tree& tree, const Alignment& alignment, std::size_t site, const DensePart& part,
                            const Enumeration& all, const Ancestors& found, double log_likelihood) {
  std::vector<CodonSet> allowed(tree.size(), ~CodonSet{0});
  std::vector<bool> has_data(tree.size());
  for (int node = tree.size() - 1; node > 0; --node) {
    if (tree.is_tip(node)) {
      allowed[node] = alignment.codons(alignment.at(tree.nodes[node].taxon, site), {});
      has_data[node] = alignment.at(tree.nodes[node].taxon, site) != kMissing;
    }
    if (has_data[node]) has_data[tree.nodes[node].parent] = true;
  }
  const double likelihood = all.probability(allowed);
  EXPECT_NEAR(log_likelihood, std::log(likelihood), 1e-9);

  const auto joint = [&](int node) { return CodonSet{1} << found.joint[site * tree.size() + node]; };
  const float* marginal = &found.probabilities[site * found.probabilities.size() / alignment.sites];
  std::vector<CodonSet> all_joint = allowed;
  std::vector<int> searched;
  for (int node = 0; node < tree.size(); ++node) {
    std::vector<CodonSet> narrowed = allowed;
    if (node > 0) {
      narrowed[node] &= joint(node);
      narrowed[tree.nodes[node].parent] = joint(tree.nodes[node].parent);
      const double both_ends = all.probability(narrowed) / likelihood;
      EXPECT_GT(both_ends, 0);
      EXPECT_NEAR(found.end_probabilities[site * tree.size() + node], both_ends, 1e-5);
    }
    if (tree.is_tip(node)) continue;
    for (const int codon : part.states) {
      narrowed = allowed;
      narrowed[node] = CodonSet{1} << codon;
      EXPECT_NEAR(marginal[codon], all.probability(narrowed) / likelihood, 1e-5);
    }
    marginal += kCodons;
    if (node > 0 && !has_data[node]) continue;
    searched.push_back(node);
    all_joint[node] = joint(node);
  }
  EXPECT_TRUE(found.sites[site].proven);
  EXPECT_NEAR(found.sites[site].joint_probability, all.probability(all_joint) / likelihood, 1e-5);
  EXPECT_NEAR(all.probability(all_joint) / all.highest(allowed, searched), 1, 2e-4);
}

TEST(Ancestors, AreThoseOfEnumerationInMixturesAndPartitions) {
  const Tree tree = tree_from_parents({0, 0, 2, 2, 0, 5, 6, 6, 5, 5});
  Stream random = Randomness(3, 0, 0).stream();
  const std::array<std::string, 8> words{"AAC", "AAC", "CCC", "CCC", "TTT", "TTT", "---", "AAC/TTT"};
  std::vector<std::string> columns{"--- --- --- --- --- --- ---", "AAC --- --- CCC CCC TTT AAC"};
  while (columns.size() < 240) {
    columns.emplace_back();
    for (int tip = 0; tip < 7; ++tip) columns.back() += words[random.below(words.size())] + ' ';
  }
  const Alignment alignment = alignment_from_columns(tree, columns);
  std::vector<DensePart> parts;
  for (const int classes : {1, 2, 3, 4, 5}) parts.push_back(random_part(tree, classes, random));
  for (std::size_t site = 0; site < alignment.sites; ++site) parts[site % parts.size()].sites.push_back(site);

  const auto fitted = make_dense_sites(tree, alignment, {}, parts);
  const Ancestors found = fitted->ancestors();
  const std::vector<double> log_likelihoods = fitted->log_likelihoods();
  for (const DensePart& part : parts) {
    const Enumeration all(tree, part);
    for (const std::size_t site : part.sites) {
      SCOPED_TRACE(site);
      expect_enumerated_site(tree, alignment, site, part, all, found, log_likelihoods[site]);
    }
  }
  with_threads(3, [&] { EXPECT_EQ(fitted->ancestors().probabilities, found.probabilities); });
}

// The two classes mirror each other and each favours the codon of one tip, but the codon between is likelier in all.
TEST(Ancestors, JointStatesNeedNotBeTheBestOfAnyClass) {
  const Tree tree = tree_from_parents({0, 0});
  const Alignment alignment = alignment_from_columns(tree, {"AAC TTT"});
  const std::vector<double> even(3, 1.0 / 3);
  const DoubleMatrix fast = unit_generator(std::vector{1.0, 1e-3, 1.0}, even);
  DoubleMatrix slow = fast;
  for (double& rate : slow.all()) rate *= 0.3;
  DensePart part{{even, {fast, slow}, {0.5, 0.5}, {{0, 1}, {1, 0}}, {0, 0.1, 0.1}},
                 {0, 0, 1},
                 {codon_named("AAC"), codon_named("CCC"), codon_named("TTT")}};
  const auto fitted = make_dense_sites(tree, alignment, {}, {part});
  expect_enumerated_site(tree, alignment, 0, part, Enumeration(tree, part), fitted->ancestors(),
                         fitted->log_likelihoods()[0]);
  EXPECT_EQ(fitted->ancestors().joint[0], codon_named("CCC"));
  part.mixture.weights = {1, 0};
  EXPECT_EQ(make_dense_sites(tree, alignment, {}, {part})->ancestors().joint[0], codon_named("TTT"));
}

TEST(Ancestors, StayInRangeOnADeepTreeWithInvariantSitesAndBranchesOfNoLength) {
  constexpr int kTips = 3000;
  std::vector<int> parents;
  for (int inner = 0; inner < kTips - 1; ++inner) parents.insert(parents.end(), 2, 2 * inner);
  const Tree tree = tree_from_parents(parents);
  Stream random = Randomness(4, 0, 0).stream();
  DensePart part = random_part(tree, 2, random);
  part.mixture.generators[0] = part.mixture.generators[1] = DoubleMatrix(3, 3);
  for (int node = 0; node < tree.size(); node += 3) part.mixture.lengths[node] = 1e-9;
  Alignment alignment = gaps_for(tree, 1);
  for (Symbol& symbol : alignment.symbols) symbol = static_cast<Symbol>(part.states[random.below(3)]);

  const Ancestors found = make_dense_sites(tree, alignment, {}, {part})->ancestors();
  for (int inner = 0; inner < kTips - 1; ++inner) {
    double sum = 0;
    for (const int codon : part.states) sum += found.probabilities[inner * kCodons + codon];
    ASSERT_NEAR(sum, 1, 1e-5);
  }
  for (int node = 1; node < tree.size(); ++node) ASSERT_GT(found.end_probabilities[node], 0) << node;
}

}  // namespace
}  // namespace codonbayes
