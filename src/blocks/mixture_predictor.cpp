#include "mixture_predictor.hpp"

#include <cmath>
#include <stdexcept>

#include "codonbayes/phylo/simulation.hpp"

namespace codonbayes {

MixturePredictor::MixturePredictor(Tree tree, const Dataset& data)
    : tree_(std::move(tree)), code_(data.code), trees_(tree_, data.alignment, code_) {}

std::vector<std::uint16_t> MixturePredictor::replicate(const StoredState& state) const {
  const SiteMixture mixture = given(state);
  Randomness random = randomness(state, 0);
  Stream stream = random.stream();
  std::vector<SiteMixture::Term> chosen;
  std::vector<double> weights;
  for (auto first = mixture.terms.begin(); first != mixture.terms.end(); first += std::ssize(weights)) {
    weights.clear();
    for (auto term = first; term != mixture.terms.end() && term->site == first->site; ++term)
      weights.push_back(std::exp(term->log_weight));
    chosen.push_back(first[std::max(0, stream.pick(weights))]);
  }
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
