#include "codonbayes/phylo/mixture_simulation.hpp"

#include <cstdint>

#include "propagator.hpp"

namespace codonbayes {

std::vector<int> simulate_mixture(const Tree& tree, std::span<const int> branch_class, const DenseMixture& mixture,
                                  const StreamFamily& streams, std::size_t sites,
                                  const std::function<void(int, std::size_t, int)>& put) {
  const DoubleMatrix no_tips(1, static_cast<int>(mixture.frequencies.size()));
  std::vector<Propagator> propagators;
  propagators.reserve(mixture.generators.size());
  for (const DoubleMatrix& generator : mixture.generators)
    propagators.emplace_back(generator, mixture.frequencies, no_tips);

  std::vector<int> classes(sites);
  std::vector states(tree.size(), std::vector<std::uint8_t>());
  states[0].resize(sites);
  Stream at_root = streams.at(0);
  for (std::size_t site = 0; site < sites; ++site) {
    classes[site] = at_root.pick(mixture.weights);
    states[0][site] = static_cast<std::uint8_t>(at_root.pick(mixture.frequencies));
  }
  std::vector<DoubleMatrix> transitions(mixture.weights.size());
  PropagatorScratch scratch;
  for (int node = 1; node < tree.size(); ++node) {
    for (std::size_t one = 0; one < transitions.size(); ++one)
      transition_matrix(propagators[mixture.generator_of[one][branch_class[node]]], mixture.lengths[node],
                        transitions[one], scratch);
    Stream stream = streams.at(node);
    const std::vector<std::uint8_t>& above = states[tree.nodes[node].parent];
    for (std::size_t site = 0; site < sites; ++site) {
      const int state = stream.pick(transitions[classes[site]].row(above[site]));
      if (tree.is_tip(node)) {
        put(tree.nodes[node].taxon, site, state);
      } else {
        states[node].push_back(static_cast<std::uint8_t>(state));
      }
    }
  }
  return classes;
}

}  // namespace codonbayes
