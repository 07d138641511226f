#include "codonbayes/phylo/root_path.hpp"

#include <algorithm>

#include "codonbayes/phylo/simulation.hpp"

namespace codonbayes {
namespace {

/// The first event on this branch or a later one.
template <typename Events>
auto first_from(Events& events, int branch) {
  return std::ranges::lower_bound(events, branch, {}, &Event::branch);
}

}  // namespace

RootPath::RootPath(const Histories& histories, std::span<const double> lengths, const RatesOf& rates_of, Stream& stream)
    : branches_{1, histories.trees().end(1)},
      first_split_(lengths[branches_[0]] / (lengths[branches_[0]] + lengths[branches_[1]])),
      first_codons_(histories.trees().sites(), kUnobserved) {
  std::array<std::vector<Event>, 2> sides;
  RateTable rates;
  for (int site = 0; site < histories.trees().sites(); ++site) {
    const auto symbols = histories.trees().symbols(site);
    if (symbols[branches_[0]] == kMissing && symbols[branches_[1]] == kMissing) continue;
    const History& history = histories.all()[site];
    for (const int side : {0, 1}) {
      const int branch = branches_[side];
      sides[side].clear();
      if (symbols[branch] == kMissing) {
        rates_of(site, branch, rates);
        evolve(branch, lengths[branch], rates, history.root, stream, sides[side]);
      }
      std::copy_if(first_from(history.events, branch), first_from(history.events, branch + 1),
                   std::back_inserter(sides[side]), [](const Event& event) { return event.is_substitution(); });
    }
    first_codons_[site] = sides[0].empty() ? history.root : sides[0].back().to;
    for (auto event = sides[0].rbegin(); event != sides[0].rend(); ++event)
      steps_.push_back({(1.0 - event->position) * first_split_, site, event->to, event->from});
    for (const Event& event : sides[1])
      steps_.push_back({first_split_ + event.position * (1 - first_split_), site, event.from, event.to});
  }
}

void RootPath::place_root(double split, Histories& histories) const {
  for (auto first = steps_.begin(); first != steps_.end();) {
    const auto last = std::ranges::upper_bound(first, steps_.end(), first->site, {}, &Step::site);
    place_root(split, {first, last}, histories.edit(first->site));
    first = last;
  }
}

void RootPath::place_root(double split, std::span<const Step> steps, History& history) const {
  std::array<std::vector<Event>, 2> sides;
  history.root = steps.front().from;
  for (const Step& step : steps) {
    if (step.position < split) {
      sides[0].push_back({branches_[0], static_cast<float>(1 - step.position / split), step.to, step.from});
      history.root = step.to;
    } else {
      sides[1].push_back({branches_[1], static_cast<float>((step.position - split) / (1 - split)), step.from, step.to});
    }
  }
  std::ranges::reverse(sides[0]);

  std::vector<Event>& events = history.events;
  std::erase_if(events, [&](const Event& event) {
    return event.is_substitution() && (event.branch == branches_[0] || event.branch == branches_[1]);
  });
  for (const int side : {0, 1}) {
    const auto rest = first_from(events, branches_[side]);
    const bool is_missing = rest != events.end() && rest->branch == branches_[side] && rest->position == 0;
    if (is_missing) {
      rest->from = history.root;
    } else {
      events.insert(rest, sides[side].begin(), sides[side].end());
    }
  }
}

}  // namespace codonbayes
