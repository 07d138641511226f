#include "node_values.hpp"

#include <algorithm>
#include <map>

#include "codonbayes/core/error.hpp"
#include "trait_checks.hpp"

namespace codonbayes {
namespace {

double number(const Settings& settings, std::string_view name) { return std::get<double>(settings.find(name)->second); }

std::string short_name(Effect effect) { return effect == Effect::kPopulationSize ? "ne" : "omega"; }

Variable node_variable(const std::string& name, const std::string& description, const std::string& unit = "") {
  return {name, description, unit, {"node"}, Monitor::kSupporting, "", "nodes", name};
}

NodeValues::Column latent_column(std::string name, int nodes, NodeValues::Normal root_prior) {
  return {.name = std::move(name),
          .values = std::vector<double>(nodes),
          .is_free = std::vector<std::uint8_t>(nodes, 1),
          .root_prior = root_prior};
}

void declare_column(Declarations& declared, NodeValues::Column& column, const std::string& description,
                    const std::string& unit) {
  column.is_latent = declared.parameter(node_variable(column.name, description, unit), column.values, Domain::kReal);
  std::ranges::fill(column.is_free, column.is_latent ? 1 : 0);
  if (std::ranges::all_of(column.values, [](double value) { return std::abs(value) <= 30; })) return;
  throw InputError({"--set " + column.name}, "a value is beyond -30 to 30", "give natural logarithms");
}

}  // namespace

std::vector<Option> NodeValues::options(Effect effect) {
  const std::string name = short_name(effect);
  const bool is_size = effect == Effect::kPopulationSize;
  const std::string what = is_size ? "Ne at the root, with measured profiles" : "omega at the root";
  return {
      {"prior-root-" + name + "-median", is_size ? 1.0 : 0.3, "median of the log-normal prior on " + what, 1e-3, 1e3},
      {"prior-root-" + name + "-log-sd", 1.5, "standard deviation of the logarithm of " + what, 1e-6, 10},
      {"prior-root-rate-median", 0.3, "median of the log-normal prior on the mutation rate at the root", 1e-6, 100},
      {"prior-root-rate-log-sd", 2.0, "standard deviation of the logarithm of that rate", 1e-6, 10},
      {"prior-root-trait-sd", 3.0, "standard deviation of the prior on a standardised trait at the root", 1e-6},
      {"prior-raw-traits", false, "state the priors of traits in their own units, not in standardised ones"},
      {"prior-class-log-sd", 1.0, "standard deviation of a marked class's log ratio to the background", 1e-3, 10},
      {"prior-largest-change", 7.0, "how far a node's log " + name + " and log mutation rate can be from the root's",
       0.5, 100},
  };
}

NodeValues::NodeValues(Declarations& declared, const Settings& settings, const Dataset& data, Effect effect)
    : class_prior_{0, number(settings, "prior-class-log-sd")},
      limit_(number(settings, "prior-largest-change")),
      is_relative_to_root_(effect == Effect::kPopulationSize && data.profiles.empty()) {
  const Tree& tree = data.tree;
  const auto root_prior = [&](const std::string& name) {
    return Normal{std::log(number(settings, "prior-root-" + name + "-median")),
                  number(settings, "prior-root-" + name + "-log-sd")};
  };
  columns_.push_back(latent_column("log_" + short_name(effect), tree.size(), root_prior(short_name(effect))));
  columns_.push_back(latent_column("log_mutation_rate", tree.size(), root_prior("rate")));
  require_informative_traits(data.traits, std::get<bool>(settings.at("prior-raw-traits")));
  for (const Trait& trait : data.traits) add_trait(trait, tree, settings);
  if (is_relative_to_root_) {
    refuse_changed(settings, options(effect), "prior-root-ne-",
                   "has no effect on free profiles, where Ne is 1 at the root", "give --profiles");
  }

  std::vector<std::string> labels;
  for (const Node& node : tree.nodes) labels.push_back(node.name);
  declared.dimension("node", std::move(labels));
  declare_effect(declared, tree);
  declare_column(declared, columns_[kRate], "log mutation rate", "mutations per nucleotide in the root's age");
  declare_traits(declared);
  declare_classes(declared, tree);
  if (classes_.empty())
    refuse_changed(settings, options(effect), "prior-class-", "has no effect without marked branches",
                   "mark some with --foreground");
}

void NodeValues::add_trait(const Trait& trait, const Tree& tree, const Settings& settings) {
  const bool is_taken = trait.name == columns_[kEffect].name || trait.name == columns_[kRate].name;
  Column column = latent_column(is_taken ? "trait_" + trait.name : trait.name, tree.size(), {});
  std::vector<double> observed;
  for (int node = 0; node < tree.size(); ++node) {
    if (!tree.is_tip(node) || std::isnan(trait.values[tree.nodes[node].taxon])) continue;
    observed.push_back(column.values[node] = trait.values[tree.nodes[node].taxon]);
    if (std::get<bool>(settings.at("prior-only"))) continue;
    column.is_free[node] = 0;
    column.is_latent = false;
  }

  double mean = 0;
  if (!std::get<bool>(settings.at("prior-raw-traits"))) {
    const auto count = static_cast<double>(observed.size());
    for (const double value : observed) mean += value / count;
    double squares = 0;
    for (const double value : observed) squares += (value - mean) * (value - mean);
    if (count > 1) column.unit = std::sqrt(squares / (count - 1));
  }
  column.root_prior = {mean, column.unit * number(settings, "prior-root-trait-sd")};
  columns_.push_back(std::move(column));
}

void NodeValues::declare_effect(Declarations& declared, const Tree& tree) {
  Column& effect = columns_[kEffect];
  declare_column(declared, effect, effect.name == "log_ne" ? "log effective population size" : "log dN/dS", "");
  if (is_relative_to_root_ && effect.values[0] != 0) {
    throw InputError({"--set log_ne"}, "with free profiles, log_ne is 0 at the root",
                     "subtract the first value from all");
  }
  declared.derived(node_variable(effect.name + "_centred", effect.name + " less its mean over the tips"),
                   [&effect, tree] {
                     double sum = 0;
                     int tips = 0;
                     for (int node = 0; node < tree.size(); ++node) {
                       if (!tree.is_tip(node)) continue;
                       sum += effect.values[node];
                       ++tips;
                     }
                     std::vector<double> centred = effect.values;
                     for (double& value : centred) value -= sum / tips;
                     return centred;
                   });
}

void NodeValues::declare_traits(Declarations& declared) {
  const auto traits = std::span(columns_).subspan(kFirstTrait);
  if (traits.empty()) return;
  std::vector<std::string> names;
  for (Column& trait : traits) {
    names.push_back(trait.name);
    declared.hidden("trait_" + std::to_string(names.size()), trait.values);
  }
  declared.dimension("trait", std::move(names));
  declared.derived(
      {"traits", "value of the trait, as given or inferred", "", {"node", "trait"}, Monitor::kSupporting, "", "nodes"},
      [traits] {
        std::vector<double> values;
        for (std::size_t node = 0; node < traits[0].values.size(); ++node) {
          for (const Column& trait : traits) values.push_back(trait.values[node]);
        }
        return values;
      });
}

void NodeValues::declare_classes(Declarations& declared, const Tree& tree) {
  std::map<int, std::vector<int>> marked;
  for (int node = 1; node < tree.size(); ++node) {
    if (tree.nodes[node].mark != 0) marked[tree.nodes[node].mark].push_back(node);
  }
  if (marked.empty()) return;
  std::vector<std::string> labels;
  for (auto& [mark, branches] : marked) {
    labels.push_back(std::to_string(mark));
    classes_.push_back(std::move(branches));
  }
  declared.dimension("class", std::move(labels));
  const auto log_ratios = [this] {
    std::vector<double> ratios(classes_.size());
    for (int index = 0; index < std::ssize(ratios); ++index) ratios[index] = class_log_ratio(index);
    return ratios;
  };
  declared.derived({"class_log_ratio",
                    columns_[kEffect].name + " of the class less the background's",
                    "",
                    {"class"},
                    Monitor::kHeadline},
                   log_ratios);
  declared.derived(
      {"class_above_background", "1 if that is positive, so that its mean is a probability", "", {"class"}},
      [log_ratios] {
        std::vector<double> above = log_ratios();
        for (double& value : above) value = value > 0 ? 1 : 0;
        return above;
      });
}

}  // namespace codonbayes
