#include "codonbayes/phylo/mixture_simulation.hpp"

#include <algorithm>
#include <cstdint>

#include "transition_series.hpp"

namespace codonbayes {

std::vector<int> simulate_mixture(const Tree& tree, std::span<const int> branch_class, const DenseMixture& mixture,
                                  const StreamFamily& streams, std::size_t sites,
                                  const std::function<void(int, std::size_t, int)>& put) {
  std::vector<TransitionSeries<double>> series(mixture.generators.size());
  for (std::size_t place = 0; place < series.size(); ++place)
    series[place].assign(mixture.generators[place], std::ranges::max(mixture.lengths));

  std::vector<int> classes(sites);
  std::vector states(tree.size(), std::vector<std::uint8_t>());
  states[0].resize(sites);
  Stream at_root = streams.at(0);
  for (std::size_t site = 0; site < sites; ++site) {
    classes[site] = at_root.pick(mixture.weights);
    states[0][site] = static_cast<std::uint8_t>(at_root.pick(mixture.frequencies));
  }
  std::vector<DoubleMatrix> transitions(mixture.weights.size());
  for (int node = 1; node < tree.size(); ++node) {
    for (std::size_t one = 0; one < transitions.size(); ++one) {
      const DoubleMatrix upwards =
          series[mixture.generator_of[one][branch_class[node]]].transition(mixture.lengths[node]);
      transitions[one] = upwards;
      for (int from = 0; from < upwards.rows(); ++from) {
        for (int to = 0; to < upwards.rows(); ++to) transitions[one][from][to] = upwards[to][from];
      }
    }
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
