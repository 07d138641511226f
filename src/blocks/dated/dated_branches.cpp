#include "codonbayes/blocks/dated_branches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"
#include "dated_moves.hpp"

namespace codonbayes {
namespace {

class DatedBranches final : public Branches {
 public:
  DatedBranches(Declarations& declared, const Settings& settings, const Dataset& data, Effect effect)
      : lengths_(data.tree.size()),
        effects_{effect, lengths_},
        state_(declared, settings, require_rooted(data), effect),
        log_steps_(DatedMoves::step_count(state_)) {
    declare_branches(declared, state_.tree, lengths_);
    declared.derived(
        {"branch_length", "duration times mutation rate", std::string(kLengthUnit), {"branch"}, Monitor::kSupporting},
        [this] { return std::vector(lengths_.begin() + 1, lengths_.end()); });
    const std::string name = effect == Effect::kPopulationSize ? "branch_ne" : "branch_omega";
    declared.derived({name, "mean along the branch", "", {"branch"}, Monitor::kNone, "", "branches", name}, [this] {
      std::vector<double> values(effects_.log_values.begin() + 1, effects_.log_values.end());
      for (double& value : values) value = std::exp(value);
      return values;
    });
    declared.hidden("log_steps", log_steps_);
    declared.on_restore([this] { derive_branches(); });
  }

  [[nodiscard]] const Tree& tree() const override { return state_.tree; }
  [[nodiscard]] std::span<const double> lengths() const override { return lengths_; }
  [[nodiscard]] const BranchEffects& effects() const override { return effects_; }
  [[nodiscard]] Tree reported_tree() const override {
    Tree tree = state_.tree;
    for (int node = 1; node < tree.size(); ++node)
      tree.nodes[node].length = state_.ages.duration(node) * state_.ages.root_age;
    return tree;
  }

  void start(Stream& stream) override {
    state_.ages.start(stream);
    state_.covariance.start(stream);
    NodeValues& values = state_.values;
    for (int column = 0; column < values.size(); ++column) {
      // Mutation starts slow, so that the first histories are nearly parsimonious.
      double root = (column == NodeValues::kRate ? std::log(0.05) : values[column].root_prior.mean) +
                    0.3 * values[column].unit * stream.normal();
      if (column == NodeValues::kEffect && values.is_relative_to_root()) root = 0;
      for (int node = 0; node < tree().size(); ++node) {
        if (values[column].is_free[node] != 0) values[column].values[node] = root;
      }
    }
    require_within_limit();
    derive_branches();
  }

  void draw_from_prior(Stream& stream) override {
    constexpr int kMostTries = 10'000;
    for (int tries = 0; tries < kMostTries && (tries == 0 || !is_within_limit()); ++tries) {
      state_.ages.draw_from_prior(stream);
      state_.covariance.draw_from_prior(stream);
      draw_values(stream);
    }
    require_within_limit();
    derive_branches();
  }

  // A trait keeps the gaps of the table that it came from, unless it has nothing else.
  void write_tips(Dataset& data) const override {
    for (int trait = 0; trait < std::ssize(data.traits); ++trait) {
      const NodeValues::Column& column = state_.values[NodeValues::kFirstTrait + trait];
      for (int node = 0; node < tree().size(); ++node) {
        if (tree().is_tip(node) && (column.is_latent || column.is_free[node] == 0)) {
          data.traits[trait].values[tree().nodes[node].taxon] = column.values[node];
        }
      }
    }
  }

  void take_given_values() override {
    const NodeValues::Column& effect = state_.values[NodeValues::kEffect];
    if (effect.is_latent) {
      throw InputError({"--set"}, effect.name + " has no value",
                       fmt::format("add --set {}=..., with one for each of the {} nodes, each before its children and "
                                   "in the order of the tree",
                                   effect.name, tree().size()));
    }
    derive_branches();
    std::ranges::copy(given_lengths(tree()), lengths_.begin());
  }

  void update(const SitesGiven& sites, bool adapting, Stream& stream) override {
    // More sites pin each branch more tightly, so that the nodes move in smaller steps; they also make all else dearer.
    const int sweeps = std::min(10 + sites.histories.trees().sites() / 20, 300);
    BranchResponse response(sites, lengths_, effects_, stream);
    DatedMoves moves(state_, response, sites.profiles, log_steps_, adapting, stream);
    for (int sweep = 0; sweep < sweeps; ++sweep) moves.sweep();

    if (state_.values.is_relative_to_root()) {
      std::vector<double>& log_sizes = state_.values[NodeValues::kEffect].values;
      const double root = log_sizes[0];
      sites.profiles.scale(root);
      for (double& log_size : log_sizes) log_size -= root;
    }
    derive_branches();
    response.place_root(lengths_);
  }

 private:
  void derive_branches() {
    const NodeValues& values = state_.values;
    effects_.log_values[0] = values[NodeValues::kEffect].values[0];
    for (int node = 1; node < tree().size(); ++node) {
      effects_.log_values[node] = values.log_effect_of_branch(node, state_.parent[node]);
      lengths_[node] = state_.ages.duration(node) * std::exp(values.log_rate_of_branch(node, state_.parent[node]));
    }
  }

  void draw_values(Stream& stream) {
    NodeValues& values = state_.values;
    const auto set = [&](int column, int node, double value) {
      if (values[column].is_latent || column >= NodeValues::kFirstTrait) values[column].values[node] = value;
    };
    for (int column = 0; column < values.size(); ++column) {
      const auto [mean, deviation] = values[column].root_prior;
      set(column, 0,
          column == NodeValues::kEffect && values.is_relative_to_root() ? 0 : mean + deviation * stream.normal());
    }
    const double background = values[NodeValues::kEffect].values[0];
    for (int node = 1; node < tree().size(); ++node) {
      set(NodeValues::kEffect, node, background);
      const double deviation = std::sqrt(state_.ages.duration(node));
      std::vector<double> known(state_.covariance.size(), NAN);
      for (int column = values.first_brownian(); column < NodeValues::kFirstTrait; ++column) {
        const std::vector<double>& given = values[column].values;
        if (!values[column].is_latent)
          known[column - values.first_brownian()] = (given[node] - given[state_.parent[node]]) / deviation;
      }
      int column = values.first_brownian();
      for (const double change : state_.covariance.draw_change(known, stream)) {
        set(column, node, values[column].values[state_.parent[node]] + deviation * change);
        ++column;
      }
    }
    for (const std::vector<int>& branches : values.classes()) {
      const double value = background + values.class_prior().deviation * stream.normal();
      for (const int node : branches) set(NodeValues::kEffect, node, value);
    }
  }

  [[nodiscard]] bool is_within_limit() const {
    for (int node = 1; node < tree().size(); ++node) {
      if (!state_.values.is_within_limit(node)) return false;
    }
    return true;
  }

  void require_within_limit() const {
    if (is_within_limit()) return;
    throw InputError({"--set"}, "the fixed values take nodes further from the root than the prior allows",
                     "give milder ones, or raise --prior-largest-change");
  }

  std::vector<double> lengths_;
  BranchEffects effects_;
  DatedTree state_;
  std::vector<double> log_steps_;
};

}  // namespace

std::vector<Option> dated_branch_options(Effect effect) {
  std::vector<Option> options = NodeAges::options();
  for (const auto& more : {Covariance::options(), NodeValues::options(effect)})
    options.insert(options.end(), more.begin(), more.end());
  return options;
}

std::unique_ptr<Branches> make_dated_branches(Declarations& declared, const Settings& settings, const Dataset& data,
                                              Effect effect) {
  return std::make_unique<DatedBranches>(declared, settings, data, effect);
}

void add_implied_traits(const Arrays& fixed, Dataset& data) {
  const auto covariance = fixed.find("covariance");
  if (covariance == fixed.end() || !data.traits.empty()) return;
  const bool has_classes =
      std::ranges::any_of(std::span(data.tree.nodes).subspan(1), [](const Node& node) { return node.mark != 0; });
  const int traits = static_cast<int>(std::sqrt(covariance->second.size())) - (has_classes ? 1 : 2);
  for (int trait = 1; trait <= traits; ++trait) {
    data.traits.push_back({fmt::format("trait{}", trait), std::vector<double>(data.alignment.taxa.size(), NAN)});
  }
}

}  // namespace codonbayes
