#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/phylo/mixture_simulation.hpp"
#include "tree_objective.hpp"

namespace codonbayes {
namespace {

constexpr double kTypicalLength = 0.1;
constexpr double kShareShape = 10;

/// The values behind a simulated alignment.
class TrueValues final : public DeclaredSampler {
 public:
  TrueValues(const std::vector<NamedValue>& quantities, std::vector<double> site_class) : DeclaredSampler({}) {
    for (const NamedValue& one : quantities)
      declared().derived_scalar({one.name, ""}, [value = one.value] { return value; });
    std::vector<std::string> labels(site_class.size());
    for (std::size_t site = 0; site < labels.size(); ++site) labels[site] = std::to_string(site + 1);
    declared().dimension("site", std::move(labels));
    declared().thinned({"site_class", "class of the site, from 0", "", {"site"}, Monitor::kNone, "", "sites", "class"},
                       [classes = std::move(site_class)] { return classes; });
  }

  void advance(Step /*step*/) override { throw std::logic_error("true values are no chain"); }
};

void draw_parameters(const ParameterList& list, const std::string& suffix, Stream& stream, NamedValues& values) {
  for (const NamedValue& share : list.shares) values[share.name + suffix] = stream.gamma(kShareShape);
  for (const BoundedParameter& parameter : list.scalars) {
    const double step = 0.5 * stream.normal();
    values[parameter.name + suffix] =
        parameter.range.lower < 0 ? parameter.start + step : parameter.start * std::exp(step);
  }
}

}  // namespace

std::unique_ptr<Sampler> TreeObjective::simulate(std::uint64_t seed, Alignment& alignment, Tree& tree) const {
  refuse_clock("simulate");
  Randomness random = Randomness::for_simulation(seed);
  Stream stream = random.stream();
  tree = data_.whole.tree;
  Estimates drawn{{}, {0}};
  for (int node = 1; node < tree.size(); ++node) {
    drawn.lengths.push_back(tree.nodes[node].length.value_or(kTypicalLength * stream.exponential()));
    tree.nodes[node].length = drawn.lengths.back();
  }
  for (const Slice& slice : slices_) draw_parameters(slice.list, slice.suffix, stream, drawn.values);
  for (const PartitionedData::Part& part : data_.parts)
    drawn.values["partition_rate" + part.suffix] = std::exp(0.5 * stream.normal());
  // Twice, so that the classes come in the order in which they are reported.
  const Point point = point_at(estimates_at(point_at(drawn)));

  alignment = data_.whole.alignment;
  std::vector<double> site_class(alignment.sites);
  const std::vector<Estimates> parts = parts_at(point, drawn.lengths);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const DensePart dense = dense_part(part, parts[part]);
    const std::vector<std::size_t>& sites = data_.parts[part].sites;
    const std::vector<int> classes = simulate_mixture(
        tree, branch_class_, dense.mixture, random.family(), sites.size(), [&](int taxon, std::size_t site, int state) {
          alignment.at(taxon, sites[site]) = static_cast<Symbol>(dense.states[state]);
        });
    for (std::size_t site = 0; site < sites.size(); ++site) site_class[sites[site]] = classes[site];
  }
  std::vector<NamedValue> truth = quantities(point);
  truth.front().value = std::accumulate(drawn.lengths.begin(), drawn.lengths.end(), 0.0);
  return std::make_unique<TrueValues>(truth, std::move(site_class));
}

}  // namespace codonbayes
