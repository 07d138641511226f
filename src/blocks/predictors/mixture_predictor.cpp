#include "mixture_predictor.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "codonbayes/phylo/simulation.hpp"

namespace codonbayes {
namespace {

/// A term for each site, drawn from its posterior given the site's data.
std::vector<SiteMixture::Term> draw_terms(const SiteTrees& trees, SiteMixture mixture, Stream& stream) {
  std::vector<SiteMixture::Term> chosen(trees.sites());
  std::vector<int> choices(trees.sites());
  for (const SiteMixture::Term& term : mixture.terms) {
    chosen[term.site] = term;
    ++choices[term.site];
  }
  std::erase_if(mixture.terms, [&](const SiteMixture::Term& term) { return choices[term.site] == 1; });
  std::vector<double> weights = term_log_likelihoods(trees, mixture);
  for (std::size_t first = 0; first < weights.size();) {
    const int site = mixture.terms[first].site;
    const std::span<double> own = std::span(weights).subspan(first, choices[site]);
    const double best = *std::ranges::max_element(own);
    for (double& weight : own) weight = std::exp(weight - best);
    chosen[site] = mixture.terms[first + std::max(0, stream.pick(std::span<const double>(own)))];
    first += own.size();
  }
  return chosen;
}

}  // namespace

MixturePredictor::MixturePredictor(Tree tree, const Dataset& data)
    : tree_(std::move(tree)), code_(data.code), trees_(tree_, data.alignment, code_) {}

std::vector<std::uint16_t> MixturePredictor::replicate(const StoredState& state) const {
  const SiteMixture mixture = given(state);
  Randomness random = randomness(state, 0);
  Stream stream = random.stream();
  const std::vector<SiteMixture::Term> chosen = draw_terms(trees_, mixture, stream);
  return simulate_tips(tree_, mixture.processes(chosen), random.family());
}

void MixturePredictor::reconstruct(const StoredState& state, Reconstruction& sums) const {
  reconstruct_sites(trees_, code_, given(state), {sums.codons, sums.synonymous, sums.nonsynonymous});
}

std::vector<double> MixturePredictor::by_node(const StoredState& state, std::string_view name) const {
  const std::span<const double> branches = state.at(name);
  if (std::ssize(branches) != tree_.size() - 1) throw std::runtime_error("the run's branches are not its tree's");
  std::vector<double> values{0};
  values.insert(values.end(), branches.begin(), branches.end());
  return values;
}

Randomness MixturePredictor::randomness(const StoredState& state, std::uint64_t purpose) {
  return {state.key.seed, ((purpose + 1) << 32) + state.key.chain, state.draw()};
}

}  // namespace codonbayes
