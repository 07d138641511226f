#include "codonbayes/phylo/dense_sites.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"
#include "site_ancestors.hpp"

namespace codonbayes {
namespace {

class DenseSites final : public FittedSites {
 public:
  DenseSites(Tree tree, Alignment alignment, const GeneticCode& code, std::vector<DensePart> parts)
      : tree_(std::move(tree)), alignment_(std::move(alignment)), code_(code), parts_(std::move(parts)) {
    for (DensePart& part : parts_) {
      number_if_empty(part.states, part.mixture.frequencies.size());
      number_if_empty(part.sites, alignment_.sites);
    }
  }

  [[nodiscard]] std::vector<double> log_likelihoods() const override {
    std::vector<double> values(alignment_.sites);
    for (const DensePart& part : parts_) {
      std::vector<double> terms(part.mixture.weights.size());
      const MixtureLikelihood likelihood(tree_, part.branch_class, select_sites(alignment_, part.sites),
                                         symbol_rows(alignment_, code_, part.states), static_cast<int>(terms.size()));
      const DoubleMatrix table = likelihood.class_log_likelihoods(part.mixture);
      for (std::size_t place = 0; place < part.sites.size(); ++place) {
        for (int one = 0; one < table.rows(); ++one)
          terms[one] = std::log(part.mixture.weights[one]) + table[one][likelihood.patterns().of_site[place]];
        values[part.sites[place]] = log_sum_exp(terms);
      }
    }
    return values;
  }

  [[nodiscard]] Ancestors ancestors() const override {
    const std::size_t sites = alignment_.sites;
    const std::size_t nodes = tree_.nodes.size();
    Ancestors all{std::vector<float>(sites * (nodes - alignment_.taxa.size()) * state_count(alignment_.alphabet)),
                  std::vector<std::uint8_t>(sites * nodes), std::vector<float>(sites * nodes),
                  std::vector<Ancestors::Site>(sites)};
    for (const DensePart& part : parts_) reconstruct_part(part, all);
    return all;
  }

 private:
  template <typename Number>
  static void number_if_empty(std::vector<Number>& numbers, std::size_t count) {
    if (!numbers.empty()) return;
    numbers.resize(count);
    std::iota(numbers.begin(), numbers.end(), 0);
  }

  /// With a bit for each state of the mixture.
  [[nodiscard]] std::vector<CodonSet> allowed_by_symbol(const DensePart& part) const {
    std::vector<CodonSet> allowed(kMissing + 1 + alignment_.ambiguities.size());
    for (std::size_t symbol = 0; symbol < allowed.size(); ++symbol) {
      const CodonSet meanings = alignment_.codons(static_cast<Symbol>(symbol), code_);
      for (std::size_t state = 0; state < part.states.size(); ++state)
        allowed[symbol] |= (meanings >> part.states[state] & 1) << state;
    }
    return allowed;
  }

  void reconstruct_part(const DensePart& part, Ancestors& all) const {
    constexpr int kPatternsInTask = 32;
    const SitePatterns patterns(select_sites(alignment_, part.sites));
    std::vector<std::vector<std::size_t>> sites_of(patterns.size());
    for (std::size_t place = 0; place < part.sites.size(); ++place)
      sites_of[patterns.of_site[place]].push_back(part.sites[place]);
    const std::vector<CodonSet> of_symbol = allowed_by_symbol(part);
    const BranchTransitions transitions(part);
    parallel_ranges(patterns.size(), kPatternsInTask, [&](int begin, int end) {
      SiteAncestors one(tree_, part.mixture, transitions);
      std::vector<CodonSet> allowed(tree_.size());
      for (const std::vector<std::size_t>& sites : std::span(sites_of).subspan(begin, end - begin)) {
        for (int node = 0; node < tree_.size(); ++node) {
          if (tree_.is_tip(node)) allowed[node] = of_symbol[alignment_.at(tree_.nodes[node].taxon, sites.front())];
        }
        one.reconstruct(allowed);
        for (const std::size_t site : sites) store(one, part.states, site, all);
      }
    });
  }

  void store(const SiteAncestors& one, std::span<const int> states, std::size_t site, Ancestors& all) const {
    float* probabilities = &all.probabilities[site * (all.probabilities.size() / alignment_.sites)];
    for (int node = 0; node < tree_.size(); ++node) {
      all.joint[site * tree_.size() + node] = static_cast<std::uint8_t>(states[one.joint[node]]);
      all.end_probabilities[site * tree_.size() + node] = static_cast<float>(one.end_probabilities[node]);
      if (tree_.is_tip(node)) continue;
      for (std::size_t state = 0; state < states.size(); ++state)
        probabilities[states[state]] = static_cast<float>(one.marginal[node][state]);
      probabilities += state_count(alignment_.alphabet);
    }
    all.sites[site] = one.summary;
  }

  Tree tree_;
  Alignment alignment_;
  GeneticCode code_;
  std::vector<DensePart> parts_;
};

}  // namespace

std::shared_ptr<FittedSites> make_dense_sites(Tree tree, Alignment alignment, const GeneticCode& code,
                                              std::vector<DensePart> parts) {
  return std::make_shared<DenseSites>(std::move(tree), std::move(alignment), code, std::move(parts));
}

}  // namespace codonbayes
