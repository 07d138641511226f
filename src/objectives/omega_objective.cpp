#include "codonbayes/objectives/omega_objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "codonbayes/core/error.hpp"
#include "empirical_bayes.hpp"
#include "omega_information.hpp"
#include "site_tests.hpp"
#include "tree_objective.hpp"

namespace codonbayes {
namespace {

void sort_classes(int count, NamedValues& values) {
  std::vector<std::pair<double, double>> classes;
  classes.reserve(count);
  for (int one = 0; one < count; ++one)
    classes.emplace_back(values.at(fmt::format("omega{}", one)), values.at(fmt::format("p{}", one)));
  std::ranges::sort(classes);
  for (int one = 0; one < count; ++one)
    std::tie(values[fmt::format("omega{}", one)], values[fmt::format("p{}", one)]) = classes[one];
}

/// The parameters of the rates that set the frequencies of codons, or the others.
ParameterList rate_parameters(ParameterList list, bool of_frequencies) {
  std::erase_if(list.scalars, [&](const auto& one) { return one.name.starts_with("fitness_") != of_frequencies; });
  if (!of_frequencies) list.shares.clear();
  return list;
}

class OmegaObjective final : public TreeObjective {
 public:
  OmegaObjective(PartitionedData parts, RateDeclaration rates, const OmegaModel& omega)
      : TreeObjective(std::move(parts), omega.branch_class),
        declare_rates_(std::move(rates)),
        likelihoods_(data().parts.size()) {
    const Separation& separate = data().separate;
    for (const PartitionedData::Part& part : data().parts) {
      const bool has_own_rates = models_.empty() || separate.frequencies;
      RateModel own = has_own_rates ? declare_rates_(separate.frequencies ? part.data : data().whole, part.fixed)
                                    : models_.front().rates;
      if (!has_own_rates) refuse_other_frequencies(own, part.fixed);
      models_.emplace_back(part.data, std::move(own), omega, part.fixed);
    }
    const auto of_rates = [this](bool of_frequencies) {
      return [this, of_frequencies](std::size_t part) {
        return rate_parameters(models_[part].rates.parameters, of_frequencies);
      };
    };
    declare({{kMatrix, "exchangeabilities", separate.exchangeabilities, of_rates(false)},
             {kMatrix, "frequencies", separate.frequencies, of_rates(true)},
             {kSpeeds, "omega", separate.omega, [this](std::size_t) { return model().parameters; },
              [count = omega.exchangeable](NamedValues& values) { sort_classes(count, values); }}});
  }

  [[nodiscard]] std::unique_ptr<Objective> pilot() const override {
    const std::vector<std::string> names = omega_names();
    if (names.size() == 1) return nullptr;
    PartitionedData parts = data();
    for (PartitionedData::Part& part : parts.parts) {
      for (const std::string& name : names) part.fixed.erase(name);
    }
    return std::make_unique<OmegaObjective>(std::move(parts), declare_rates_, one_omega());
  }

  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& pilot) const override {
    if (!model().starts.empty()) return model().starts;
    NamedValues start = pilot;
    change_each_part(data().suffixes(), start, [names = omega_names()](std::size_t /*part*/, NamedValues& values) {
      for (const std::string& name : names) {
        if (values.contains("omega") && name.starts_with("omega")) values.emplace(name, values.at("omega"));
      }
    });
    return {start};
  }

  [[nodiscard]] std::vector<Nesting> nestings() const override {
    std::vector<std::vector<Nesting>> by_part;
    for (const OmegaAnalysis& one : models_)
      by_part.push_back(one.rates.nestings.empty() ? one.omega.nestings : one.rates.nestings);
    std::vector<Nesting> all = by_part.front();
    for (std::size_t place = 0; place < all.size(); ++place) {
      all[place].embed = [by_part, place, suffixes = data().suffixes()](NamedValues& values) {
        change_each_part(suffixes, values,
                         [&](std::size_t part, NamedValues& own) { by_part[part][place].embed(own); });
      };
      // With a parameter at its bound in each partition, the whole chi-squared law is the safe one.
      all[place].on_boundary &= !data().separate.omega;
    }
    return all;
  }

  [[nodiscard]] int counted_parameters() const override {
    int count = 0;
    for (const OmegaAnalysis& one : std::span(models_).first(data().separate.frequencies ? models_.size() : 1))
      count += one.rates.counted;
    return count;
  }

  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& point) const override {
    const std::vector<Estimates> at = parts_at(point);
    std::vector<FittedCodons> parts;
    for (std::size_t part = 0; part < at.size(); ++part) {
      OmegaProcess process = models_[part].process(at[part]);
      parts.push_back({models_[part].data, likelihood(part, process), std::move(process)});
    }
    return in_order_of_sites(model().tests_each_site ? test_each_site(parts)
                                                     : empirical_bayes(parts, model(), !data().separate.omega));
  }

 private:
  [[nodiscard]] const OmegaModel& model() const { return models_.front().omega; }
  [[nodiscard]] std::vector<std::string> omega_names() const { return Coordinates(model().parameters, {}).names(); }

  [[nodiscard]] std::vector<std::string> branch_parameters() const override {
    std::vector<std::string> names;
    // One omega for all branches costs less as a gradient.
    for (int one = 0; model().branch_omegas > 1 && one < model().branch_omegas; ++one)
      names.push_back(model().parameters.scalars[one].name);
    return names;
  }

  void refuse_other_frequencies(const RateModel& rates, const Arrays& fixed) const {
    const Arrays& first = data().parts.front().fixed;
    for (const std::string& name : rates.given) {
      if (fixed.contains(name) != first.contains(name) || (fixed.contains(name) && fixed.at(name) != first.at(name)))
        throw InputError({"--set " + name}, "the partitions share their frequencies", "add frequencies to --separate");
    }
  }

  /// Made when it is first needed, since many objectives only check their settings.
  OmegaLikelihood& likelihood(std::size_t part, const OmegaProcess& process) const {
    const Dataset& own = models_[part].data;
    std::optional<OmegaLikelihood>& made = likelihoods_[part];
    return made ? *made
                : made.emplace(own.tree, branch_class(), own.alignment, own.code, process, data().parts[part].share);
  }

  double part_log_likelihood(std::size_t part, const Estimates& at, Slopes* slopes, Arithmetic arithmetic) override {
    const OmegaAnalysis& analysis = models_[part];
    const OmegaProcess process = analysis.process(at);
    if (slopes == nullptr) return likelihood(part, process).log_likelihood(process, nullptr, arithmetic);
    OmegaGradient by;
    const double value = likelihood(part, process).log_likelihood(process, &by, arithmetic);

    const std::vector<double> mean_rates = process.classes.mean_rates(process.rates);
    std::vector<double> by_mean_rate(mean_rates.size());
    slopes->by_length.resize(at.lengths.size());
    for (std::size_t node = 1; node < at.lengths.size(); ++node) {
      slopes->by_length[node] = by.times[node] / mean_rates[branch_class()[node]];
      by_mean_rate[branch_class()[node]] -= slopes->by_length[node] * process.times[node];
    }
    slopes->first_order = [&analysis, process, by, by_mean_rate](Kind kind, const NamedValues& values) {
      const auto by_scale = [&](const NeutralRates& rates, const ClassTable& classes) {
        return std::inner_product(by_mean_rate.begin(), by_mean_rate.end(), classes.mean_rates(rates).begin(), 0.0);
      };
      if (kind == kMatrix) {
        const NeutralRates rates = analysis.rates.rates(values);
        return by.along(rates) + by_scale(rates, process.classes);
      }
      const ClassTable classes = analysis.omega.classes(values);
      return by.along(classes) + by_scale(process.rates, classes);
    };
    return value;
  }

  [[nodiscard]] SignalsOfValues signals_near(std::size_t part, const Estimates& at) const override {
    const OmegaAnalysis& analysis = models_[part];
    const OmegaProcess process = analysis.process(at);
    return [&analysis, signals = OmegaSignals(process.rates, process.classes, at.lengths, branch_class())](
               Kind kind, const NamedValues& values, double scale) {
      return kind == kMatrix ? signals.of(analysis.rates.rates(values))
                             : signals.of(analysis.omega.classes(values), scale);
    };
  }

  [[nodiscard]] DensePart dense_part(std::size_t part, const Estimates& at) const override {
    const OmegaProcess process = models_[part].process(at);
    const OmegaLikelihood& own = likelihood(part, process);
    return {own.as_dense(process), branch_class(), own.codons()};
  }

  RateDeclaration declare_rates_;
  std::vector<OmegaAnalysis> models_;  ///< By part.
  mutable std::vector<std::optional<OmegaLikelihood>> likelihoods_;
};

}  // namespace

std::unique_ptr<TreeModel> make_omega_objective(const Dataset& data, const Settings& settings, const Arrays& fixed,
                                                RateDeclaration rates, const OmegaModel& omega) {
  return std::make_unique<OmegaObjective>(PartitionedData(data, settings, fixed), std::move(rates), omega);
}

}  // namespace codonbayes
