#include "codonbayes/phylo/histories.hpp"

#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "capped_process.hpp"
#include "conditional_history.hpp"
#include "pruning.hpp"
#include "series_fit.hpp"
#include "skeleton.hpp"

namespace codonbayes {
namespace {

// Cutting the series costs no accuracy in the histories: a proposal is a Gibbs draw among the histories that fit the
// series, and a site whose own does not fit keeps it. Now and then a site gets the spare terms, so it is not stuck.
constexpr double kTailOfTree = 0.01;
constexpr int kLeastTerms = 4;
constexpr int kSpareTerms = 6;
constexpr double kShareWithSpare = 1.0 / 32;

/// One thread's memory.
struct Workspace {
  Pruners pruners;
  JumpProcess<float> stirred;
  Skeleton skeleton;
  History proposal;
};

Workspace& workspace() {
  thread_local Workspace memory;
  return memory;
}

}  // namespace

Histories::Outcome Histories::redraw(const SiteProcesses& processes, const StreamFamily& streams) {
  ++revision_;
  JumpCountLadder ladder(trees_.lengths_with_data(processes.lengths),
                         {kTailOfTree / trees_.nodes(), kLeastTerms, kSpareTerms});
  std::vector<double> log_likelihoods(trees_.sites(), -std::numeric_limits<double>::infinity());
  std::vector<std::uint8_t> accepted(trees_.sites());

  for_each_capped_batch(trees_, processes, [&](std::span<const int> sites, const CappedProcess& capped) {
    Workspace& work = workspace();
    const JumpCounts& counts = ladder.at(capped.rung());
    work.pruners.reset({trees_, processes.branch_class, capped.uncapped(), capped.cap(), counts, /*keep_powers=*/true});
    for (const int site : sites) {
      Stream stream = streams.at(site);
      History& history = histories_[site];
      const bool is_first = history.root == kUnobserved;
      const SiteSeries series(trees_, site, counts, is_first || stream.uniform() < kShareWithSpare);
      const bool may_move = is_first || series.hold(history, capped, stream.uniform());

      const auto update_with = [&](auto& pruning) {
        // A site that cannot move may need many jumps, which its likelihood must then have.
        const SiteSeries& pruned = may_move ? series : SiteSeries(trees_, site, counts, /*with_spare=*/true);
        const std::optional<double> log_likelihood = pruning.prune(site, pruned.with_spare());
        if (!log_likelihood) return false;
        // What the series leave out is mostly idle jumps, so the likelihood falls short by about that share.
        log_likelihoods[site] = *log_likelihood + pruned.tails();
        accepted[site] = may_move && draw_conditional_history(trees_, site, pruning, stream, work.proposal) &&
                         capped.offer(work.proposal, history, stream);
        return true;
      };
      if (!update_with(work.pruners.single())) update_with(work.pruners.wide());
      if (history.root == kUnobserved) {
        throw std::runtime_error("site " + std::to_string(site + 1) + " is impossible at the starting values");
      }
    }
  });
  return {std::accumulate(log_likelihoods.begin(), log_likelihoods.end(), 0.0), std::move(accepted)};
}

void Histories::stir(const SiteProcesses& processes, const StreamFamily& streams) {
  ++revision_;
  const BranchLine line(trees_.lengths_with_data(processes.lengths));
  for_each_capped_batch(trees_, processes, [&](std::span<const int> sites, const CappedProcess& capped) {
    auto& [pruners, process, skeleton, proposal] = workspace();
    process.reset(trees_, processes.branch_class, capped.uncapped(), capped.cap(), /*most_terms=*/2);
    for (const int site : sites) {
      Stream stream = streams.at(site);
      skeleton.build(trees_, line, histories_[site], process, stream);
      if (skeleton.redraw(trees_, site, process, stream, proposal)) capped.offer(proposal, histories_[site], stream);
    }
  });
}

void Histories::assign(std::vector<History> histories) {
  if (histories.size() != histories_.size()) throw std::invalid_argument("histories are for another number of sites");
  ++revision_;
  histories_ = std::move(histories);
}

}  // namespace codonbayes
