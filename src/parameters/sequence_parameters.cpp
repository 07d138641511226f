#include "codonbayes/parameters/sequence_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

constexpr std::string_view kFrequencyPrefix = "frequency_";

std::string_view letters_of_model(const SubstitutionModel& model) {
  return model.alphabet == Alphabet::kNucleotide ? kNucleotideLetters : kAminoAcidLetters;
}

/// Under strand symmetry two states have one name, for the sum of their frequencies.
std::string frequency_name(const SubstitutionModel& model, std::size_t state) {
  std::string name(kFrequencyPrefix);
  if (model.strand_symmetric) return name + (state == 0 || state == 3 ? "AT" : "GC");
  return name + letters_of_model(model)[state];
}

NamedValues by_name(const SubstitutionModel& model, std::span<const double> frequencies) {
  NamedValues values;
  for (std::size_t state = 0; state < frequencies.size(); ++state)
    values[frequency_name(model, state)] += frequencies[state];
  return values;
}

std::vector<double> named_in(const SubstitutionModel& model, const NamedValues& values) {
  std::vector<double> frequencies(letters_of_model(model).size());
  for (std::size_t state = 0; state < frequencies.size(); ++state)
    frequencies[state] = values.at(frequency_name(model, state));
  return positive_frequencies(std::move(frequencies));
}

std::vector<double> exchangeabilities_at(const SubstitutionModel& model, const NamedValues& values,
                                         std::span<const double> frequencies) {
  std::vector<double> own;
  own.reserve(model.parameters.size());
  // The 189 rates of amino acids are in the order of their names, so each needs no search.
  auto next = values.end();
  for (const RateParameter& parameter : model.parameters) {
    if (next == values.end() || next->first != parameter.name) next = values.find(parameter.name);
    own.push_back((next++)->second);
  }
  return model.exchangeabilities(own, frequencies);
}

/// The place of two states, by their letters, among the exchangeabilities.
std::size_t pair_place(const SubstitutionModel& model, std::string_view pair) {
  const std::size_t high = letters_of_model(model).find(pair[1]);
  return high * (high - 1) / 2 + letters_of_model(model).find(pair[0]);
}

std::vector<double> take_array(Arrays& fixed, const std::string& name, std::size_t size, std::string_view order) {
  const auto entry = fixed.extract(name);
  if (!entry) return {};
  const auto in_range = [](double value) { return value >= 1e-8 && value <= 1e8; };
  if (entry.mapped().size() != size || !std::ranges::all_of(entry.mapped(), in_range)) {
    throw InputError({"--set " + name}, fmt::format("{} takes {} positive values", name, size),
                     fmt::format("give them in the order {}", order));
  }
  return entry.mapped();
}

double entrywise_product(const DoubleMatrix& first, const DoubleMatrix& second) {
  double sum = 0;
  for (int row = 0; row < first.rows(); ++row)
    sum = std::inner_product(first[row], first[row] + first.columns(), second[row], sum);
  return sum;
}

double weighted_sum(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

}  // namespace

SequenceParameters::SequenceParameters(SequenceModel model, const Alignment& alignment, const Arrays& fixed)
    : model_(std::move(model)), frequencies_(model_.rates.frequencies) {
  if (frequencies_.empty()) frequencies_ = observed_frequencies(alignment, model_.rates.strand_symmetric);
  if (std::ranges::any_of(fixed, [](const auto& entry) { return entry.first.starts_with(kFrequencyPrefix); }))
    model_.frequencies = SequenceModel::Frequencies::kEstimated;
}

ParameterList SequenceParameters::of_exchange() const {
  ParameterList list;
  for (const auto& [name, typical] : model_.rates.parameters)
    list.scalars.push_back({name, {1e-6, 999}, typical, {Prior::Law::kLogNormal, typical, 1.25}, /*knee=*/0.2});
  return list;
}

std::vector<NamedValue> SequenceParameters::named_frequencies() const {
  std::vector<NamedValue> named;
  for (const auto& [name, value] : by_name(model_.rates, frequencies_)) named.push_back({name, value});
  return named;
}

ParameterList SequenceParameters::of_frequencies() const {
  if (model_.frequencies != SequenceModel::Frequencies::kEstimated) return {};
  return {.shares = named_frequencies()};
}

ParameterList SequenceParameters::of_speeds() const {
  ParameterList list;
  if (model_.gamma_classes > 1) list.scalars.push_back({"alpha", {0.01, 999}, 0.7, {Prior::Law::kLogNormal, 0.7, 1}});
  if (model_.invariant)
    list.scalars.push_back({"p_invariant", {0, 0.999}, 0.2, {Prior::Law::kLogNormal, 0.2, 1}, /*knee=*/3});
  return list;
}

int SequenceParameters::counted() const {
  if (model_.frequencies != SequenceModel::Frequencies::kObserved) return 0;
  return model_.rates.strand_symmetric ? 1 : static_cast<int>(frequencies_.size()) - 1;
}

std::vector<double> SequenceParameters::frequencies(const NamedValues& values) const {
  return model_.frequencies == SequenceModel::Frequencies::kEstimated ? named_in(model_.rates, values) : frequencies_;
}

DoubleMatrix SequenceParameters::generator(const NamedValues& values) const {
  const std::vector<double> own = frequencies(values);
  return unit_generator(exchangeabilities_at(model_.rates, values, own), own);
}

Speeds SequenceParameters::speeds(const NamedValues& values) const {
  const int classes = model_.gamma_classes;
  const double variable = model_.invariant ? 1 - values.at("p_invariant") : 1;
  Speeds speeds{std::vector(classes, variable / classes),
                classes > 1 ? gamma_rates(values.at("alpha"), classes) : std::vector{1.0}};
  // The floor keeps the reciprocal of a rate within range.
  for (double& rate : speeds.rates) rate = std::max(rate, 1e-30) / variable;
  if (model_.invariant) {
    speeds.weights.push_back(1 - variable);
    speeds.rates.push_back(0);
  }
  return speeds;
}

DenseMixture SequenceParameters::mixture(const NamedValues& values, std::vector<double> lengths) const {
  Speeds classes = speeds(values);
  DenseMixture made{frequencies(values), {}, std::move(classes.weights), {}, std::move(lengths)};
  const DoubleMatrix unit = generator(values);
  for (const double rate : classes.rates) {
    made.generator_of.push_back({static_cast<int>(made.generators.size())});
    for (double& entry : made.generators.emplace_back(unit).all()) entry *= rate;
  }
  return made;
}

SequenceSlopes::SequenceSlopes(const SequenceParameters& model, const NamedValues& values, const DenseGradient& by)
    : model_(model), by_frequency_(by.frequencies), by_weight_(by.weights) {
  const DoubleMatrix unit = model.generator(values);
  const std::vector<double> rates = model.speeds(values).rates;
  by_unit_.assign(unit.rows(), unit.columns());
  for (std::size_t one = 0; one < rates.size(); ++one) {
    by_rate_.push_back(entrywise_product(by.generators[one], unit));
    for (int row = 0; row < unit.rows(); ++row) {
      for (int column = 0; column < unit.columns(); ++column)
        by_unit_[row][column] += rates[one] * by.generators[one][row][column];
    }
  }
}

double SequenceSlopes::of_matrix(const NamedValues& values) const {
  return entrywise_product(by_unit_, model_.generator(values)) +
         weighted_sum(by_frequency_, model_.frequencies(values));
}

double SequenceSlopes::of_speeds(const NamedValues& values) const {
  const Speeds speeds = model_.speeds(values);
  return weighted_sum(by_rate_, speeds.rates) + weighted_sum(by_weight_, speeds.weights);
}

void SequenceParameters::embed(const SubstitutionModel& null, NamedValues& values) const {
  std::vector<double> own = null.frequencies.empty() ? frequencies_ : null.frequencies;
  own = named_in(null, values.contains(frequency_name(null, 0)) ? values : by_name(null, own));
  for (const auto& [name, value] : by_name(model_.rates, own)) values[name] = value;
  const std::vector<double> all = exchangeabilities_at(null, values, own);
  const auto of = [&](std::string_view pair) { return all[pair_place(null, pair)]; };
  for (const RateParameter& parameter : model_.rates.parameters) {
    const std::string_view name = parameter.name;
    const std::string_view pair = name.substr(name.size() - 2);
    if (name.starts_with("rate_")) {
      values[parameter.name] = of(pair) / of(null.alphabet == Alphabet::kNucleotide ? "AG" : "IV");
    } else {
      const double kappa = of(name == "kappa" ? "AG" : pair) / of("AC");
      values[parameter.name] = model_.rates.name == "f84" ? (kappa - 1) * (own[0] + own[2]) : kappa;
    }
  }
}

std::vector<const SubstitutionModel*> special_cases(const SubstitutionModel& model) {
  static const std::map<std::string, std::vector<std::string>> kCases{
      {"k80", {"jc69"}},
      {"f81", {"jc69"}},
      {"t92", {"jc69", "k80"}},
      {"sym", {"jc69", "k80"}},
      {"f84", {"jc69", "k80", "f81"}},
      {"hky85", {"jc69", "k80", "f81", "t92"}},
      {"tn93", {"jc69", "k80", "f81", "t92", "f84", "hky85"}},
      {"gtr", {"jc69", "k80", "f81", "t92", "f84", "hky85", "tn93", "sym"}},
      {"aa-gtr", {"poisson", "dayhoff", "jtt", "wag", "lg"}}};
  std::vector<const SubstitutionModel*> cases;
  for (const SubstitutionModel& other : substitution_models()) {
    if (kCases.contains(model.name) && std::ranges::count(kCases.at(model.name), other.name) > 0)
      cases.push_back(&other);
  }
  return cases;
}

void expand_arrays(const SubstitutionModel& model, Arrays& fixed) {
  const std::string_view letters = letters_of_model(model);
  const bool nucleotides = model.alphabet == Alphabet::kNucleotide;
  const auto given =
      take_array(fixed, nucleotides ? "nucleotide_frequencies" : "amino_acid_frequencies", letters.size(), letters);
  if (!given.empty()) {
    for (const auto& [name, value] : by_name(model, positive_frequencies(given))) fixed[name] = {value};
  }
  const auto pairs = std::to_array<std::string_view>({"AC", "AG", "AT", "CG", "CT", "GT"});
  if (!nucleotides || model.parameters.size() != pairs.size() - 1) return;
  const auto rates = take_array(fixed, "exchangeabilities", pairs.size(), "AC,AG,AT,CG,CT,GT");
  for (std::size_t pair = 0; pair < rates.size(); ++pair) {
    if (pairs.at(pair) != "AG") fixed[fmt::format("rate_{}", pairs.at(pair))] = {rates[pair] / rates[1]};
  }
}

}  // namespace codonbayes
