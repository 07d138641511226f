#include "conditional_history.hpp"

#include <algorithm>
#include <vector>

namespace codonbayes {
namespace {

struct Scratch {
  std::vector<double> weights;
  std::vector<float> positions;
  std::vector<std::uint8_t> codons;
};

/// Draws the path along a branch given that it has a substitution. Returns its last codon, or -1.
template <typename T>
int draw_changing_path(int branch, int codon, const JumpTable<T>& table, const Series<T>& series, Stream& stream,
                       Scratch& scratch, std::vector<Event>& events) {
  // First the number of jumps after the first substitution, then the number of idle ones before it.
  auto& weights = scratch.weights;
  const double stay = table.stay[codon];
  weights.resize(series.terms - 1);
  double any_before = 0;
  for (int after = series.terms - 2; after >= 0; --after) {
    any_before = series.weights[after + 1] + stay * any_before;
    const auto first = jump_weights(table, codon, series.powers[after]);
    T moves = 0;
    for (int choice = 1; choice <= kMoves; ++choice) moves += first[choice];
    weights[after] = any_before * moves;
  }
  const int after = stream.pick(weights);
  if (after < 0) return -1;
  weights.resize(series.terms - 1 - after);
  double all_idle = 1;
  for (int before = 0; before < std::ssize(weights); ++before, all_idle *= stay) {
    weights[before] = series.weights[before + 1 + after] * all_idle;
  }
  const int before = stream.pick(weights);

  auto& positions = scratch.positions;
  positions.resize(before + 1 + after);
  for (float& position : positions) position = stream.uniform_float();
  std::ranges::sort(positions);
  for (int jump = 0; jump <= after; ++jump) {
    auto choices = jump_weights(table, codon, series.powers[after - jump]);
    if (jump == 0) choices[0] = 0;
    const int choice = stream.pick(choices);
    if (choice < 0) return -1;
    if (choice == 0) continue;
    const int next = codon_after_jump(codon, choice);
    events.push_back(
        {branch, positions[before + jump], static_cast<std::uint8_t>(codon), static_cast<std::uint8_t>(next)});
    codon = next;
  }
  return codon;
}

}  // namespace

template <typename T>
bool draw_conditional_history(const SiteTrees& trees, int site, const Pruning<T>& pruning, Stream& stream,
                              History& history) {
  thread_local Scratch thread_scratch;
  Scratch& scratch = thread_scratch;
  scratch.codons.resize(trees.nodes());
  const std::span codons(scratch.codons);
  const auto symbols = trees.symbols(site);
  history.events.clear();
  history.root = codons[0] = static_cast<std::uint8_t>(stream.pick(pruning.root()));

  // Most branches have no substitution, and one uniform number serves for a whole run of those: given that it fell
  // below the probability of no change, the quotient of the two is uniform again.
  double uniform = stream.uniform();
  for (int node = 1; node < trees.nodes();) {
    const std::uint8_t codon = codons[trees.parent(node)];
    if (symbols[node] == kMissing) {
      history.events.push_back({node, 0, codon, kUnobserved});
      node = trees.end(node);
      continue;
    }
    const Series<T>& series = pruning.series(node);
    const JumpTable<T>& table = pruning.process().table(node);
    const T stay = table.stay[codon];
    T any_path = 0;
    T all_idle = 0;
    for (int n = series.terms - 1; n >= 0; --n) {
      any_path += series.weights[n] * series.powers[n][codon];
      all_idle = all_idle * stay + series.weights[n];
    }
    uniform *= any_path / (all_idle * series.powers[0][codon]);
    codons[node] = codon;
    if (!(uniform <= 1)) {
      const int last = draw_changing_path(node, codon, table, series, stream, scratch, history.events);
      if (last < 0) return false;
      codons[node] = static_cast<std::uint8_t>(last);
      uniform = stream.uniform();
    }
    if (symbols[node] > kMissing && symbols[node] != SiteTrees::kInner) {
      history.events.push_back({node, 1, codons[node], kUnobserved});
    }
    ++node;
  }
  return true;
}

template bool draw_conditional_history(const SiteTrees&, int, const Pruning<float>&, Stream&, History&);
template bool draw_conditional_history(const SiteTrees&, int, const Pruning<double>&, Stream&, History&);

}  // namespace codonbayes
