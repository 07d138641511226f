#include "codonbayes/objectives/sequence_objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/numeric/special.hpp"
#include "codonbayes/parameters/sequence_parameters.hpp"
#include "tree_objective.hpp"

namespace codonbayes {
namespace {

PartitionedData with_scalars(PartitionedData data, const SequenceModel& model) {
  for (PartitionedData::Part& part : data.parts) expand_arrays(model.rates, part.fixed);
  return data;
}

class SequenceObjective final : public TreeObjective {
 public:
  SequenceObjective(PartitionedData parts, const SequenceModel& model)
      : TreeObjective(with_scalars(std::move(parts), model), {}),
        states_(state_count(model.rates.alphabet)),
        likelihoods_(data().parts.size()) {
    std::iota(states_.begin(), states_.end(), 0);
    const Separation& separate = data().separate;
    for (const PartitionedData::Part& part : data().parts) {
      if (models_.empty() || separate.frequencies) {
        models_.emplace_back(model, separate.frequencies ? part.data.alignment : data().whole.alignment, part.fixed);
      } else {
        models_.push_back(models_.front());
      }
    }
    declare({{kMatrix, "exchangeabilities", separate.exchangeabilities,
              [this](std::size_t part) { return models_[part].of_exchange(); }},
             {kSpeeds, "gamma", separate.gamma, [this](std::size_t part) { return models_[part].of_speeds(); }},
             {kMatrix, "frequencies", separate.frequencies,
              [this](std::size_t part) { return models_[part].of_frequencies(); }}});
    for (std::size_t part = 0; part < models_.size(); ++part) data().refuse_unknown(part, names_in(part));
  }

  [[nodiscard]] std::unique_ptr<Objective> pilot() const override { return nullptr; }

  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& /*pilot*/) const override {
    const SequenceModel& model = models_.front().model();
    if (model.gamma_classes == 1 || !model.invariant) return {{}};
    // Slow sites and invariant ones can stand in for each other, and either way can have a maximum.
    return {{{"alpha", 1.5}, {"p_invariant", 0.3}}, {{"alpha", 0.3}, {"p_invariant", 0.01}}};
  }

  [[nodiscard]] std::vector<Nesting> nestings() const override {
    std::vector<Nesting> all;
    for (const SubstitutionModel* null : special_cases(models_.front().model().rates)) {
      all.push_back({null->name, [null, models = models_, suffixes = data().suffixes()](NamedValues& values) {
                       change_each_part(suffixes, values,
                                        [&](std::size_t part, NamedValues& own) { models[part].embed(*null, own); });
                     }});
    }
    return all;
  }

  [[nodiscard]] int counted_parameters() const override {
    int count = 0;
    for (const SequenceParameters& one : std::span(models_).first(frequency_sets())) count += one.counted();
    return count;
  }

  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& point) const override {
    const SequenceModel& model = models_.front().model();
    if (model.gamma_classes == 1 && !model.invariant) return {};
    std::vector<SiteColumn> columns{{"rate", {}}};
    if (model.invariant) columns.push_back({"p_invariant", {}});
    const std::vector<Estimates> parts = parts_at(point);
    const std::vector<double> whole = estimates_at(point).lengths;
    const double mean_length = std::accumulate(whole.begin(), whole.begin() + std::ssize(branch_class()), 0.0);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const Speeds speeds = models_[part].speeds(parts[part].values);
      const double own_rate =
          std::accumulate(parts[part].lengths.begin(), parts[part].lengths.end(), 0.0) / mean_length;
      const DoubleMatrix table = likelihood(part).class_log_likelihoods(dense_part(part, parts[part]).mixture);
      std::vector<double> shares(table.rows());
      for (const int pattern : likelihood(part).patterns().of_site) {
        for (int one = 0; one < table.rows(); ++one) shares[one] = std::log(speeds.weights[one]) + table[one][pattern];
        const double total = log_sum_exp(shares);
        for (double& share : shares) share = std::exp(share - total);
        columns[0].values.push_back(own_rate *
                                    std::inner_product(shares.begin(), shares.end(), speeds.rates.begin(), 0.0));
        if (model.invariant) columns[1].values.push_back(shares.back());
      }
    }
    return in_order_of_sites(std::move(columns));
  }

 private:
  [[nodiscard]] std::size_t frequency_sets() const { return data().separate.frequencies ? models_.size() : 1; }

  [[nodiscard]] std::vector<NamedValue> counted_values() const override {
    std::vector<NamedValue> all;
    for (std::size_t part = 0; part < frequency_sets(); ++part) {
      if (models_[part].counted() == 0) continue;
      for (const auto& [name, value] : models_[part].named_frequencies())
        all.push_back({name + (frequency_sets() > 1 ? data().parts[part].suffix : ""), value});
    }
    return all;
  }

  /// Made when it is first needed, since many objectives only check their settings.
  MixtureLikelihood& likelihood(std::size_t part) const {
    const Dataset& own = data().parts[part].data;
    std::optional<MixtureLikelihood>& made = likelihoods_[part];
    return made ? *made
                : made.emplace(own.tree, branch_class(), own.alignment, symbol_rows(own.alignment, own.code, states_),
                               models_[part].model().gamma_classes, data().parts[part].share);
  }

  [[nodiscard]] DensePart dense_part(std::size_t part, const Estimates& at) const override {
    return {models_[part].mixture(at.values, at.lengths), branch_class(), states_};
  }

  double part_log_likelihood(std::size_t part, const Estimates& at, Slopes* slopes, Arithmetic arithmetic) override {
    const DenseMixture mixture = dense_part(part, at).mixture;
    if (slopes == nullptr) return likelihood(part).log_likelihood(mixture, nullptr, arithmetic);
    DenseGradient by;
    const double value = likelihood(part).log_likelihood(mixture, &by, arithmetic);
    slopes->first_order = [first_order = SequenceSlopes(models_[part], at.values, by)](Kind kind,
                                                                                       const NamedValues& values) {
      return kind == kMatrix ? first_order.of_matrix(values) : first_order.of_speeds(values);
    };
    slopes->by_length = std::move(by.lengths);
    return value;
  }

  [[nodiscard]] SignalsOfValues signals_near(std::size_t part, const Estimates& at) const override {
    const SequenceParameters& model = models_[part];
    const double length = kLegibleShare * std::accumulate(at.lengths.begin(), at.lengths.end(), 0.0);
    const MixedCount count(at.lengths, kSiteSaturation, std::ranges::max(model.speeds(at.values).rates));
    return [&model, length, count](Kind kind, const NamedValues& values, double scale) {
      Signals signals;
      if (kind == kSpeeds) {
        Speeds speeds = model.speeds(values);
        for (double& rate : speeds.rates) rate *= scale;
        count.add_signals(speeds.weights, speeds.rates, signals);
        return signals;
      }
      const std::vector<double> frequencies = model.frequencies(values);
      const DoubleMatrix generator = model.generator(values);
      for (int from = 0; from < generator.rows(); ++from) {
        signals.push_back(signal_of(frequencies[from]));
        for (int to = 0; to < from; ++to)
          signals.push_back(signal_of(2 * length * frequencies[from] * generator[from][to]));
      }
      return signals;
    };
  }

  std::vector<int> states_;
  std::vector<SequenceParameters> models_;  ///< By part.
  mutable std::vector<std::optional<MixtureLikelihood>> likelihoods_;
};

}  // namespace

std::unique_ptr<TreeModel> make_sequence_objective(const Dataset& data, const Settings& settings, const Arrays& fixed,
                                                   const SequenceModel& model) {
  return std::make_unique<SequenceObjective>(PartitionedData(data, settings, fixed), model);
}

}  // namespace codonbayes
