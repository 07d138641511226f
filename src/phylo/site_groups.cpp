#include "site_groups.hpp"

#include <algorithm>
#include <vector>

#include "codonbayes/numeric/order.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {

void for_each_batch(const SiteProcesses& processes,
                    const std::function<void(std::span<const int>, const GroupProcess&)>& body,
                    std::span<const int> ranks) {
  constexpr int kLargestBatch = 128;
  const auto& groups = processes.site_group;
  const std::vector<int> sites = order_by_key(groups, ranks.empty() ? std::vector<int>() : order_by_key(ranks));

  std::vector<std::span<const int>> batches;
  for (auto first = sites.begin(); first != sites.end(); first += std::ssize(batches.back())) {
    const auto limit = first + std::min<std::ptrdiff_t>(kLargestBatch, sites.end() - first);
    batches.emplace_back(first, std::find_if(first, limit, [&](int site) { return groups[site] != groups[*first]; }));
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
