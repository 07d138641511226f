#include "codonbayes/phylo/merged_paths.hpp"

#include <algorithm>
#include <utility>

namespace codonbayes {
namespace {

/// From the top of branch `top` to the bottom of its descendant `bottom`.
double path_length(const SiteTrees& trees, std::span<const double> lengths, int top, int bottom) {
  double sum = 0;
  for (int node = bottom; node >= top; node = trees.parent(node)) sum += lengths[node];
  return sum;
}

/// After substitutions have passed nodes, this restores their order and the codons at which the history ends in gaps.
void mend_history(const SiteTrees& trees, History& history, std::vector<const Event*>& above) {
  std::ranges::stable_sort(history.events, {}, &Event::branch);
  above.clear();
  for (Event& event : history.events) {
    while (!above.empty() && event.branch >= trees.end(above.back()->branch)) above.pop_back();
    event.from = above.empty() ? history.root : above.back()->to;
    if (event.is_substitution()) above.push_back(&event);
  }
}

}  // namespace

MergedPaths::MergedPaths(const Histories& histories, std::span<const std::uint8_t> may_join,
                         std::span<const double> lengths)
    : histories_(histories) {
  const SiteTrees& trees = histories.trees();
  for (int site = 0; site < trees.sites(); ++site) {
    const auto joining_child = [&](int node) {
      const int child = trees.only_child_with_data(site, node);
      return may_join[child] != 0 ? child : 0;
    };
    const std::vector<Event>& events = histories.all()[site].events;
    for (int index = 0; index < std::ssize(events); ++index) {
      const Event& event = events[index];
      if (!event.is_substitution()) continue;
      int top = event.branch;
      int bottom = event.branch;
      while (may_join[top] != 0 && joining_child(trees.parent(top)) != 0) top = trees.parent(top);
      while (const int child = joining_child(bottom)) bottom = child;
      if (top == bottom) continue;
      const double before =
          path_length(trees, lengths, top, trees.parent(event.branch)) + event.position * lengths[event.branch];
      places_.push_back({site, index, top, bottom, before / path_length(trees, lengths, top, bottom)});
    }
  }

  std::vector<std::vector<Path>> by_bottom(trees.nodes());
  for (const Place& place : places_) {
    std::vector<Path>& known = by_bottom[place.bottom];
    const auto path = std::ranges::find(known, place.top, &Path::top);
    ++(path != known.end() ? *path : known.emplace_back(place.top, place.bottom, 0)).events;
  }
  for (const std::vector<Path>& known : by_bottom) paths_.insert(paths_.end(), known.begin(), known.end());
}

void MergedPaths::share_out(const ExitRate& exit, std::span<RateStatistic> branches) const {
  for (const Place& place : places_) {
    const Event& event = event_at(place);
    const double change = exit(place.site, event.branch, event.to) - exit(place.site, event.branch, event.from);
    --branches[event.branch].events;
    for (int node = place.bottom; node >= place.top; node = histories_.trees().parent(node)) {
      const double share_after = node == event.branch ? 1.0 - event.position : node > event.branch ? 1 : 0;
      branches[node].exposure += (1 - place.fraction - share_after) * change;
    }
  }
}

void MergedPaths::lay_on(std::span<const double> lengths, Histories& histories) const {
  const SiteTrees& trees = histories.trees();
  std::vector<const Event*> above;
  for (auto place = places_.begin(); place != places_.end();) {
    const int site = place->site;
    History& history = histories.edit(site);
    bool passed_a_node = false;
    for (; place != places_.end() && place->site == site; ++place) {
      double after = (1 - place->fraction) * path_length(trees, lengths, place->top, place->bottom);
      int branch = place->bottom;
      for (; branch != place->top && after > lengths[branch]; branch = trees.parent(branch)) after -= lengths[branch];
      Event& event = history.events[place->event];
      passed_a_node |= std::exchange(event.branch, branch) != branch;
      event.position = std::clamp(static_cast<float>(1 - after / lengths[branch]), 0.0F, 1.0F);
    }
    if (passed_a_node) mend_history(trees, history, above);
  }
}

}  // namespace codonbayes
