#include "skeleton.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace codonbayes {

namespace {

template <typename T>
void grow(std::vector<T>& values, std::size_t size) {
  if (values.size() < size) values.resize(2 * size);
}

}  // namespace

BranchLine::BranchLine(std::span<const double> lengths) : start_{0, 0}, inverse_length_{0}, guide_(8 * lengths.size()) {
  for (const double length : lengths.subspan(1)) {
    start_.push_back(start_.back() + length);
    inverse_length_.push_back(1 / length);
  }
  cells_per_length_ = static_cast<double>(guide_.size() - 1) / start_.back();
  start_.push_back(std::numeric_limits<double>::infinity());
  inverse_length_.push_back(0);
  int branch = 1;
  for (std::size_t cell = 0; cell < guide_.size(); ++cell) {
    while (start_[branch + 1] * cells_per_length_ < static_cast<double>(cell)) ++branch;
    guide_[cell] = branch;
  }
}

// What follows is bound by mispredicted jumps, so it works in batches and writes before it knows whether to keep.
std::size_t BranchLine::draw_points(double rate, Stream& stream, std::vector<Point>& points) const {
  constexpr std::size_t kBatch = 16;
  const double tree_length = start_[start_.size() - 2];
  const double mean_gap = 1 / rate;
  std::size_t count = 0;
  for (double distance = 0; distance < tree_length;) {
    std::array<float, kBatch> gaps;
    std::array<float, kBatch> uniforms;
    stream.fill_exponential(gaps);
    stream.fill_uniform(uniforms);
    grow(points, count + kBatch);
    for (std::size_t i = 0; i < kBatch; ++i) {
      distance += mean_gap * gaps[i];
      const double clipped = std::min(distance, tree_length);
      int branch = guide_[static_cast<int>(clipped * cells_per_length_)];
      branch += static_cast<int>(start_[branch + 1] <= clipped);
      while (start_[branch + 1] <= clipped) ++branch;
      points[count] = {branch, static_cast<float>((clipped - start_[branch]) * inverse_length_[branch]), uniforms[i]};
      count += static_cast<std::size_t>(distance < tree_length);
    }
  }
  return count;
}

void Skeleton::build(const SiteTrees& trees, const BranchLine& line, const History& history,
                     const JumpProcess<float>& process, Stream& stream) {
  // Idle jumps are a Poisson process at the full rate, thinned by the probability of staying.
  const std::size_t points = line.draw_points(process.rate(), stream, points_);
  grow(regions_, points + history.events.size() + 1);
  Region* const regions = regions_.data();
  regions[0] = {.parent = -1,
                .branch = 0,
                .end = trees.nodes(),
                .position = 0,
                .tips = trees.tips_below(0),
                .codon = history.root};
  int count = 1;

  // Jumps come in preorder, so the region above a point is the latest one or an ancestor of that.
  int latest = 0;
  const auto climb_to = [&](int branch) {
    while (branch >= regions[latest].end) latest = regions[latest].parent;
  };
  const auto add_jump = [&](int branch, float position, std::uint8_t codon, int keep) {
    const int tips = trees.tips_below(branch);
    regions[count] = {latest, branch, trees.end(branch), position, tips, codon};
    regions[latest].tips -= keep * tips;
    latest += keep * (count - latest);
    count += keep;
  };
  const BranchLine::Point* point = points_.data();
  const auto add_idle_jumps_before = [&](int branch, float position) {
    for (const double limit = 2.0 * branch + position; 2.0 * point->branch + point->position < limit; ++point) {
      climb_to(point->branch);
      const std::uint8_t codon = regions[latest].codon;
      const int stays = static_cast<int>(point->uniform < process.table(point->branch).stay[codon % kCodons]);
      add_jump(point->branch, point->position, codon, stays & static_cast<int>(codon != kUnobserved));
    }
  };
  for (const Event& event : history.events) {
    add_idle_jumps_before(event.branch, event.position);
    climb_to(event.branch);
    add_jump(event.branch, event.position, event.to, 1);
  }
  add_idle_jumps_before(trees.nodes(), 0);
  count_ = count;
}

void Skeleton::include(int region, const CodonVector<float>* partial, float scale) {
  Below& below = below_[region];
  if (below.partial == nullptr) {
    below = {partial, scale, -1};
    return;
  }
  static constexpr float kOne = 1;
  CodonVector<float>& product = vectors_[vectors_in_use_++];
  below = {&product, 1,
           multiply_series<float>({below.partial, &kOne, 1, below.scale}, {partial, &kOne, 1, scale}, product)};
}

bool Skeleton::pass_up(std::span<const Symbol> symbols, JumpProcess<float>& process) {
  int senders = 0;
  for (int i = count_ - 1; i > 0; --i) {
    selected_[senders] = i;
    senders += static_cast<int>(regions_[regions_[i].parent].tips == 0);
  }
  for (const int i : std::span(selected_).first(senders)) {
    const Region& region = regions_[i];
    if (region.codon == kUnobserved) {
      const Symbol symbol = symbols[region.branch];
      if (symbol != kMissing) include(region.parent, process.tip_powers(region.branch, symbol, 1), 1);
    } else if (region.tips > 0) {
      include(region.parent, process.tip_powers(region.branch, region.codon, 2) + 1, 1);
    } else {
      const Below& below = below_[i];
      CodonVector<float>& above = vectors_[vectors_in_use_++];
      apply_jumps(process.table(region.branch), *below.partial, std::span(&above, 1));
      include(region.parent, &above, below.sum < 0 ? below.scale : 1 / below.sum);
    }
    if (!below_[region.parent].is_in_range()) return false;
  }
  if (regions_[0].tips == 0) include(0, &process.root(), 1);
  return below_[0].is_in_range();
}

bool Skeleton::redraw(const SiteTrees& trees, int site, JumpProcess<float>& process, Stream& stream, History& history) {
  below_.assign(count_, {nullptr, 1, -1});
  grow(selected_, count_);
  grow(vectors_, 2 * static_cast<std::size_t>(count_));
  vectors_in_use_ = 0;
  if (!pass_up(trees.symbols(site), process)) return false;

  if (regions_[0].tips == 0) regions_[0].codon = static_cast<std::uint8_t>(stream.pick(*below_[0].partial));
  int open = 0;
  for (int i = 1; i < count_; ++i) {
    selected_[open] = i;
    open += static_cast<int>(regions_[i].tips == 0);
  }
  for (const int i : std::span(selected_).first(open)) {
    Region& region = regions_[i];
    const std::uint8_t from = regions_[region.parent].codon;
    const int choice = stream.pick(jump_weights(process.table(region.branch), from, *below_[i].partial));
    if (choice < 0) return false;
    region.codon = static_cast<std::uint8_t>(codon_after_jump(from, choice));
  }

  history.root = regions_[0].codon;
  history.events.resize(count_);
  int events = 0;
  for (const Region& region : std::span(regions_).subspan(1, count_ - 1)) {
    const std::uint8_t from = regions_[region.parent].codon;
    history.events[events] = {region.branch, region.position, from, region.codon};
    events += static_cast<int>(region.codon != from);
  }
  history.events.resize(events);
  return true;
}

}  // namespace codonbayes
