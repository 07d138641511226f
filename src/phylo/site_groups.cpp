#include "site_groups.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {

void for_each_batch(const SiteProcesses& processes,
                    const std::function<void(std::span<const int>, const GroupProcess&)>& body) {
  constexpr int kLargestBatch = 128;
  const auto& groups = processes.site_group;
  std::vector<int> end(*std::ranges::max_element(groups) + 2);
  for (const int group : groups) ++end[group + 1];
  std::partial_sum(end.begin(), end.end(), end.begin());
  std::vector<int> sites(groups.size());
  for (int site = 0; site < std::ssize(groups); ++site) sites[end[groups[site]]++] = site;

  std::vector<std::span<const int>> batches;
  for (int first = 0; first < std::ssize(sites); first += static_cast<int>(batches.back().size())) {
    batches.emplace_back(&sites[first], std::min(kLargestBatch, end[groups[sites[first]]] - first));
  }
  parallel_ranges(static_cast<int>(batches.size()), 1, [&](int batch, int /*end*/) {
    thread_local GroupProcess process;
    processes.fill(batches[batch].front(), process);
    body(batches[batch], process);
  });
}

CodonVector<double> highest_exits(const GroupProcess& process) {
  CodonVector<double> highest{};
  for (const RateTable& table : process.tables) {
    for (int codon = 0; codon < kCodons; ++codon) highest[codon] = std::max(highest[codon], table.exit[codon]);
  }
  return highest;
}

}  // namespace codonbayes
