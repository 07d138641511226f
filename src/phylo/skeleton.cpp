#include "skeleton.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "pruning.hpp"

namespace codonbayes {

BranchLine::BranchLine(std::span<const double> lengths) : start_{0, 0}, inverse_length_{0}, guide_(8 * lengths.size()) {
  for (const double length : lengths.subspan(1)) {
    start_.push_back(start_.back() + length);
    inverse_length_.push_back(1 / length);
  }
  cells_per_length_ = static_cast<double>(guide_.size() - 1) / start_.back();
  int branch = 1;
  for (std::size_t cell = 0; cell < guide_.size(); ++cell) {
    while (branch + 1 < std::ssize(lengths) && start_[branch + 1] * cells_per_length_ < static_cast<double>(cell))
      ++branch;
    guide_[cell] = branch;
  }
}

BranchLine::Point BranchLine::locate(double distance) const {
  if (distance >= start_.back()) return {static_cast<int>(inverse_length_.size()), 0};
  int branch = guide_[static_cast<int>(distance * cells_per_length_)];
  branch += start_[branch + 1] <= distance ? 1 : 0;
  while (start_[branch + 1] <= distance) ++branch;
  return {branch, static_cast<float>((distance - start_[branch]) * inverse_length_[branch])};
}

void Skeleton::build(const SiteTrees& trees, const BranchLine& line, const History& history,
                     const JumpProcess<float>& process, Stream& stream) {
  regions_.assign(1, {.parent = -1, .branch = 0, .position = 0, .tips = trees.tips_below(0), .codon = history.root});
  // Jumps come in preorder, so the region above a point is the latest one or an ancestor of that.
  int latest = 0;
  const auto region_above = [&](int branch) {
    while (branch >= trees.end(regions_[latest].branch)) latest = regions_[latest].parent;
    return latest;
  };
  const auto add_jump = [&](int parent, int branch, float position, std::uint8_t codon) {
    regions_[parent].tips -= trees.tips_below(branch);
    latest = static_cast<int>(regions_.size());
    regions_.push_back({parent, branch, position, trees.tips_below(branch), codon});
  };

  // Idle jumps are a Poisson process at the full rate, thinned by the probability of staying.
  const double mean_gap = 1 / process.rate();
  double distance = mean_gap * stream.exponential();
  BranchLine::Point next = line.locate(distance);
  const auto add_idle_jumps_before = [&](int branch, float position) {
    while (next.branch < branch || (next.branch == branch && next.position < position)) {
      const int parent = region_above(next.branch);
      const std::uint8_t codon = regions_[parent].codon;
      if (codon != kUnobserved && stream.uniform_float() < process.table(next.branch).stay[codon]) {
        add_jump(parent, next.branch, next.position, codon);
      }
      distance += mean_gap * stream.exponential();
      next = line.locate(distance);
    }
  };
  for (const Event& event : history.events) {
    add_idle_jumps_before(event.branch, event.position);
    add_jump(region_above(event.branch), event.branch, event.position, event.to);
  }
  add_idle_jumps_before(trees.nodes(), 0);
}

bool Skeleton::fits(const JumpCounts& counts, bool with_spare) const {
  int jumps = 0;
  for (std::size_t i = 1; i < regions_.size(); ++i) {
    if (regions_[i].codon == kUnobserved) continue;
    jumps = regions_[i].branch == regions_[i - 1].branch ? jumps + 1 : 1;
    if (jumps >= counts.terms(regions_[i].branch, with_spare)) return false;
  }
  return true;
}

void Skeleton::include(int region, const CodonVector<float>* partial, float scale) {
  Below& below = below_[region];
  if (below.partial == nullptr) {
    below = {partial, scale, -1};
    return;
  }
  static constexpr float kOne = 1;
  const std::array<Series<float>, 2> factors{{{below.partial, &kOne, 1, below.scale}, {partial, &kOne, 1, scale}}};
  CodonVector<float>& product = vectors_[vectors_in_use_++];
  below = {&product, 1, multiply_series<float>(factors, product)};
}

bool Skeleton::redraw(const SiteTrees& trees, int site, JumpProcess<float>& process, Stream& stream, History& history) {
  const auto symbols = trees.symbols(site);
  const int count = static_cast<int>(regions_.size());
  below_.assign(count, {nullptr, 1, -1});
  if (vectors_.size() < 2 * regions_.size()) vectors_.resize(2 * regions_.size());
  vectors_in_use_ = 0;

  for (int i = count - 1; i > 0; --i) {
    const Region& region = regions_[i];
    Below& below = below_[i];
    if (below.sum >= 0) {
      if (below.sum < kLeastSafeSum<float>) return false;
      below.scale = 1 / below.sum;
    }
    if (regions_[region.parent].tips > 0) continue;
    if (region.codon == kUnobserved) {
      const Symbol symbol = symbols[region.branch];
      if (symbol != kMissing) include(region.parent, process.tip_powers(region.branch, symbol, 1), 1);
    } else if (region.tips > 0) {
      include(region.parent, process.tip_powers(region.branch, region.codon, 2) + 1, 1);
    } else {
      CodonVector<float>& above = vectors_[vectors_in_use_++];
      apply_jumps(process.table(region.branch), *below.partial, std::span(&above, 1));
      include(region.parent, &above, below.scale);
    }
  }
  if (regions_[0].tips == 0) {
    include(0, &process.root(), 1);
    if (below_[0].sum >= 0 && below_[0].sum < kLeastSafeSum<float>) return false;
    regions_[0].codon = static_cast<std::uint8_t>(stream.pick(*below_[0].partial));
  }

  history.root = regions_[0].codon;
  history.events.clear();
  for (int i = 1; i < count; ++i) {
    Region& region = regions_[i];
    const std::uint8_t from = regions_[region.parent].codon;
    if (below_[i].partial != nullptr) {
      const int choice = stream.pick(jump_weights(process.table(region.branch), from, *below_[i].partial));
      if (choice < 0) return false;
      region.codon = static_cast<std::uint8_t>(codon_after_jump(from, choice));
    }
    if (region.codon != from) history.events.push_back({region.branch, region.position, from, region.codon});
  }
  return true;
}

}  // namespace codonbayes
