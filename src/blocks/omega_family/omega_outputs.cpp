#include "omega_outputs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "codonbayes/blocks/outputs.hpp"

namespace codonbayes {
namespace {

using SiteClass = ClassTable::SiteClass;
using ClassValue = double (*)(const ClassTable&, const SiteClass&);

double is_positive(const ClassTable& table, const SiteClass& one) { return omega_of(table, one) > 1 ? 1 : 0; }

double is_divergent(const ClassTable& /*table*/, const SiteClass& one) {
  return std::ranges::count(one.omega, one.omega.front()) < std::ssize(one.omega) ? 1 : 0;
}

std::vector<double> by_site(const SiteClasses& classes, ClassValue value_of) {
  std::vector<double> values;
  for (const int one : classes.site_class()) values.push_back(value_of(classes.table(), classes.table().sites[one]));
  return values;
}

void declare_parameters(Declarations& declared, const OmegaBlocks& blocks) {
  const auto names = names_without_slashes(blocks.values);
  const auto add = [&](const std::string& name, const std::string& description, Monitor monitor) {
    declared.derived_scalar({names.at(name), description, "", {}, monitor},
                            [value = &blocks.values.at(name)] { return *value; });
  };
  const ParameterList& rates = blocks.model.rates.parameters;
  for (const NamedValue& share : rates.shares) add(share.name, "frequency under mutation alone", Monitor::kHeadline);
  for (const BoundedParameter& one : rates.scalars) {
    const bool is_fitness = one.prior.law == Prior::Law::kNormal;
    add(one.name, is_fitness ? "log fitness" : "relative rate of mutation",
        is_fitness ? Monitor::kSupporting : Monitor::kHeadline);
  }

  // The data may say little about a class's own parameters, so the rule asks most of what they imply for the sites.
  const OmegaModel& omega = blocks.model.omega;
  for (const NamedValue& share : omega.parameters.shares) add(share.name, "share of the sites", Monitor::kSupporting);
  constexpr int kMostHeadlineOmegas = 4;  // More are watched as `branch_omega`.
  for (int place = 0; place < std::ssize(omega.parameters.scalars); ++place) {
    const BoundedParameter& one = omega.parameters.scalars[place];
    if (place < omega.branch_omegas) {
      add(one.name, "dN/dS", omega.branch_omegas <= kMostHeadlineOmegas ? Monitor::kHeadline : Monitor::kNone);
    } else {
      add(one.name, "parameter of the classes of sites", Monitor::kSupporting);
    }
    if (one.prior.law != Prior::Law::kSelection) continue;
    declared.derived_scalar({"p_positive", "1 if " + one.name + " is above 1, so that its mean is a probability"},
                            [value = &blocks.values.at(one.name)] { return *value > 1 ? 1 : 0; });
  }
}

void declare_branch_omegas(Declarations& declared, const OmegaBlocks& blocks) {
  const auto omegas = [blocks] {
    const ClassTable& table = blocks.classes.table();
    std::vector<double> values;
    for (const int one : blocks.branches.branch_class().subspan(1))
      values.push_back(table.omegas[table.sites.front().omega[one]]);
    return values;
  };
  declared.derived({"branch_omega", "dN/dS on the branch", "", {"branch"}, Monitor::kSupporting}, omegas);
  declared.derived({"branch_p_positive", "1 if that is above 1, so that its mean is a probability", "", {"branch"}},
                   [omegas] {
                     std::vector<double> values = omegas();
                     for (double& value : values) value = value > 1 ? 1 : 0;
                     return values;
                   });
}

void declare_site_omegas(Declarations& declared, const OmegaBlocks& blocks) {
  const auto omegas = [&classes = blocks.classes] { return by_site(classes, omega_of); };
  declared.derived_scalar({"omega", "dN/dS, mean over sites", "", {}, Monitor::kHeadline}, [omegas] {
    const std::vector<double> values = omegas();
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  });
  declared.thinned(site_variable("omega", "dN/dS"), omegas);

  const auto add_probability = [&](const std::string& name, const std::string& description, ClassValue holds) {
    declared.thinned(site_variable(name, description, Monitor::kProbability), [blocks, holds] {
      const ClassTable& table = blocks.classes.table();
      std::vector<double> of_class;
      for (const SiteClass& one : table.sites) of_class.push_back(holds(table, one));
      return blocks.classes.mean_given(blocks.current(), of_class);
    });
  };
  const auto can_be_positive = [](const BoundedParameter& one) {
    return one.prior.law != Prior::Law::kLogNormal && one.range.upper > 1;
  };
  if (std::ranges::any_of(blocks.model.omega.parameters.scalars, can_be_positive))
    add_probability("p_positive", "probability that the site's omega is above 1", is_positive);
  if (blocks.classes.table().sites.front().omega.size() > 1)
    add_probability("p_divergent", "probability that the site's omega can differ between branches", is_divergent);
}

}  // namespace

double omega_of(const ClassTable& table, const SiteClass& one) {
  return table.omegas[one.omega[std::min<std::size_t>(1, one.omega.size() - 1)]];
}

double alpha_of(const ClassTable& table, const SiteClass& one) { return table.alpha(one.omega.front()); }

std::map<std::string, std::string> names_without_slashes(const NamedValues& values) {
  std::map<std::string, std::string> names;
  std::set<std::string> made;
  for (const auto& [given, value] : values) {
    std::string& name = names[given] = given;
    std::ranges::replace(name, '/', '_');
    while (name != given && (values.contains(name) || !made.insert(name).second)) name += '_';
  }
  return names;
}

void declare_omega_outputs(Declarations& declared, const OmegaBlocks& blocks) {
  declare_branches(declared, blocks.branches.tree(), blocks.lengths, kCodonLengthUnit);
  declare_parameters(declared, blocks);
  if (blocks.classes.omega_varies()) declare_site_omegas(declared, blocks);
  if (blocks.classes.table().alphas.size() > 1) {
    declared.thinned(site_variable("synonymous_rate", "synonymous rate, relative to its mean"),
                     [&classes = blocks.classes] { return by_site(classes, alpha_of); });
  }
  declare_site_substitutions(declared, blocks.current().histories, blocks.model.data.code);
  declared.derived({"branch_length", "branch length", std::string(kCodonLengthUnit), {"branch"}, Monitor::kSupporting},
                   [lengths = blocks.lengths] { return vector_of<double>(lengths.subspan(1)); });
  if (blocks.model.omega.branch_omegas > 1) declare_branch_omegas(declared, blocks);
}

void declare_true_classes(Declarations& declared, const SiteClasses& classes) {
  if (!classes.omega_varies()) return;
  declared.thinned(site_variable("class", "class of omega, from 0"), [&classes] {
    std::vector<int> numbers = vector_of<int>(classes.site_class());
    for (int& one : numbers) one /= static_cast<int>(classes.table().alphas.size());
    return vector_of<double>(numbers);
  });
}

}  // namespace codonbayes
