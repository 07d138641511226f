// With r = birth - death, c = birth * sampling and E(t) = (exp(r t) - 1) / r, the mass below t is E / (1 + c E).
#include "codonbayes/blocks/birth_death.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

namespace codonbayes {
namespace {

/// E(t) / exp(max(r, 0) t), which cannot overflow.
double damped_growth(double net_rate, double time) {
  const double decay = std::abs(net_rate) * time;
  return decay < 1e-12 ? time : -std::expm1(-decay) / std::abs(net_rate);
}

/// log(1 + c E(t)).
double log_crowding(const BirthDeath& process, double time) {
  const double net_rate = process.birth - process.death;
  const double crowding = process.birth * process.sampling * damped_growth(net_rate, time);
  return net_rate > 0 ? net_rate * time + std::log(std::exp(-net_rate * time) + crowding) : std::log(1 + crowding);
}

}  // namespace

double BirthDeath::log_density(double age) const { return (birth - death) * age - 2 * log_crowding(*this, age); }

double BirthDeath::log_mass(double younger, double older) const {
  const double net_rate = birth - death;
  return net_rate * (net_rate > 0 ? older : younger) + std::log(damped_growth(net_rate, older - younger)) -
         log_crowding(*this, younger) - log_crowding(*this, older);
}

double BirthDeath::quantile(double share, double younger, double older) const {
  const double net_rate = birth - death;
  const double whole = log_mass(0, older);
  const double above = (1 - share) * std::exp(log_mass(younger, older) - whole);
  const double inverse_growth = std::exp(-std::max(net_rate, 0.0) * older) / damped_growth(net_rate, older);
  const double growth = (1 - above) / (inverse_growth + birth * sampling * above);
  return std::clamp(net_rate == 0 ? growth : std::log1p(net_rate * growth) / net_rate, younger, older);
}

Tree draw_birth_death_tree(const BirthDeath& process, int tips, double height, Stream& stream) {
  std::vector<double> splits(tips - 1, 1);
  for (int split = 0; split < tips - 2; ++split) splits[split] = process.quantile(stream.uniform(), 0, 1);
  std::ranges::sort(splits);

  // Going back in time, each split joins two of the lineages at random.
  struct Lineage {
    double age = 0;
    std::array<int, 2> children = {};
  };
  std::vector<Lineage> lineages(tips);
  std::vector<int> open(tips);
  for (int tip = 0; tip < tips; ++tip) open[tip] = tip;
  for (const double age : splits) {
    Lineage joined{age};
    for (int& child : joined.children) {
      std::swap(open[stream.below(static_cast<int>(open.size()))], open.back());
      child = open.back();
      open.pop_back();
    }
    open.push_back(static_cast<int>(lineages.size()));
    lineages.push_back(joined);
  }

  struct Visit {
    int lineage;
    int parent;
    double parent_age;
  };
  Tree tree;
  for (std::vector<Visit> waiting{{open.front(), Node::kNone, 1}}; !waiting.empty();) {
    const auto [lineage, parent, parent_age] = waiting.back();
    waiting.pop_back();
    Node& node = tree.nodes.emplace_back(Node{.parent = parent});
    if (parent != Node::kNone) node.length = height * (parent_age - lineages[lineage].age);
    if (lineage < tips) {
      node.name = 't' + std::to_string(lineage + 1);
      node.taxon = lineage;
      continue;
    }
    for (const int child : lineages[lineage].children)
      waiting.push_back({child, tree.size() - 1, lineages[lineage].age});
  }
  return tree;
}

}  // namespace codonbayes
