#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/parameters/layout_options.hpp"
#include "codonbayes/parameters/omega_model.hpp"

namespace codonbayes {
namespace {

constexpr Interval kRateRange{1e-4, 999};
constexpr int kReferencePair = 1;  // A and G.

BoundedParameter relative_rate(std::string name, double typical, double knee) {
  return {std::move(name), kRateRange, typical, {Prior::Law::kLogNormal, typical, 1.25}, knee};
}

Option nucleotide_option() {
  return {"nucleotide-model", std::string("hky85"), "rates between nucleotides: hky85 or gtr"};
}

/// Declares kappa, or the rates of GTR relative to that between A and G, and returns how to read them.
std::function<Exchangeabilities(const NamedValues&)> declare_exchange(const Settings& settings, ParameterList& list) {
  if (chosen_word(settings, "nucleotide-model", {"hky85", "gtr"}) == "hky85") {
    list.scalars.push_back(relative_rate("kappa", 2.5, 1e-3));
    return
        [](const NamedValues& values) { return Exchangeabilities{1, values.at("kappa"), 1, 1, values.at("kappa"), 1}; };
  }
  std::vector<std::string> names;
  for (const auto& [first, second] : Gtr::kPairs) {
    names.push_back(fmt::format("rate_{}{}", kNucleotideLetters[first], kNucleotideLetters[second]));
    if (names.size() != kReferencePair + 1)
      list.scalars.push_back(relative_rate(names.back(), second == first + 2 ? 1 : 0.4, 0.05));
  }
  return [names](const NamedValues& values) {
    Exchangeabilities exchange;
    for (std::size_t pair = 0; pair < names.size(); ++pair)
      exchange[pair] = pair == kReferencePair ? 1 : values.at(names[pair]);
    return exchange;
  };
}

/// The user's frequencies, if any, scaled to sum to 1 in each group.
std::vector<double> given_frequencies(const Arrays& fixed, const std::string& name, std::size_t groups,
                                      std::size_t size, const std::string& order, RateModel& model) {
  model.given.push_back(name);
  if (!fixed.contains(name)) return {};
  std::vector<double> values = fixed.at(name);
  const bool in_range = std::ranges::all_of(values, [](double value) { return value >= 1e-8 && value <= 1e8; });
  if (!in_range || (values.size() != size && values.size() != groups * size)) {
    throw InputError({"--set " + name}, fmt::format("{} takes {} positive values", name, groups * size),
                     "give them " + order);
  }
  values.resize(groups * size);
  if (fixed.at(name).size() == size) {
    for (std::size_t at = size; at < values.size(); ++at) values[at] = values[at - size];
  }
  for (std::size_t first = 0; first < values.size(); first += size) {
    const std::span group(&values[first], size);
    const double total = std::accumulate(group.begin(), group.end(), 0.0);
    for (double& value : group) value /= total;
  }
  model.counted = 0;
  return values;
}

PositionFrequencies position_frequencies(const Dataset& data, const std::string& kind, const Arrays& fixed,
                                         RateModel& model) {
  PositionFrequencies positions;
  positions.fill({0.25, 0.25, 0.25, 0.25});
  if (kind == "equal") return positions;
  const std::size_t groups = kind == "f1x4" ? 1 : 3;
  model.counted = 3 * static_cast<int>(groups);
  const std::vector<double> given = given_frequencies(
      fixed, "nucleotide_frequencies", groups, kNucleotides,
      groups == 1 ? "in the order A,C,G,T" : "as A,C,G,T for each position in turn, or once for all", model);
  if (given.empty()) {
    positions = observed_position_frequencies(data.alignment, data.code, groups == 1);
    return kind == "cf3x4" ? corrected_for_stops(positions, data.code) : positions;
  }
  for (std::size_t at = 0; at < 3; ++at)
    std::copy_n(&given[at % groups * kNucleotides], kNucleotides, positions[at].begin());
  return positions;
}

CodonVector<double> free_frequencies(const Dataset& data, const Arrays& fixed, RateModel& model) {
  const int codons = std::popcount(data.code.sense_codons());
  model.counted = codons - 1;
  const std::vector<double> given =
      given_frequencies(fixed, "codon_frequencies", 1, codons, "for the sense codons in alphabetical order", model);
  if (given.empty()) return observed_codon_frequencies(data.alignment, data.code);
  CodonVector<double> frequencies{};
  for (int codon = 0, next = 0; codon < kCodons; ++codon)
    frequencies[codon] = data.code.is_stop(codon) ? 0 : given[next++];
  return frequencies;
}

/// The codons that share each fitness.
struct FitnessGroups {
  FitnessGroups(const Dataset& data, bool by_codon) {
    constexpr double kLeastFrequency =
        1e-10;  // Keeps the fitness of an absent codon finite, and paths through it rare.
    const CodonVector<double> observed = observed_codon_frequencies(data.alignment, data.code);
    for (int codon = 0; codon < kCodons; ++codon) {
      if (data.code.is_stop(codon)) continue;
      const std::string name =
          fmt::format("fitness_{}",
                      by_codon ? codon_letters(codon) : std::string(1, kAminoAcidLetters[data.code.amino_acid(codon)]));
      of_codon[codon] = name;
      frequencies[name] += observed[codon];
    }
    for (auto& group : frequencies) group.second = std::max(group.second, kLeastFrequency);
    reference = std::ranges::max_element(frequencies, {}, &NamedValues::value_type::second)->first;
  }

  /// The fitnesses at which the observed frequencies are stationary.
  [[nodiscard]] NamedValues matching(const CodonVector<double>& neutral) const {
    NamedValues fitness;
    for (const auto& [codon, name] : of_codon) fitness[name] += neutral[codon];
    for (auto& [name, value] : fitness) value = std::log(frequencies.at(name) / value);
    return fitness;
  }

  [[nodiscard]] CodonVector<double> by_codon(const NamedValues& values) const {
    CodonVector<double> fitness{};
    for (const auto& [codon, name] : of_codon) fitness[codon] = values.contains(name) ? values.at(name) : 0;
    return fitness;
  }

  std::map<int, std::string> of_codon;
  NamedValues frequencies;
  std::string reference;  ///< The commonest, whose estimated fitness is 0.
};

Nesting amino_acid_fitness_as_null(const Dataset& data, const FitnessGroups& codons) {
  return {"fmutsel0", [amino_acids = FitnessGroups(data, /*by_codon=*/false), codons](NamedValues& values) {
            const CodonVector<double> fitness = amino_acids.by_codon(values);
            for (const auto& [codon, name] : codons.of_codon) values[name] = fitness[codon];
            const double zero = values.at(codons.reference);
            for (const auto& group : codons.frequencies) values[group.first] -= zero;
          }};
}

}  // namespace

std::vector<Option> codon_rate_options() {
  return {{"frequencies", std::string("f3x4"), "codon frequencies: equal, f1x4, f3x4, cf3x4 or f61"},
          {"rate-form", std::string("gy"), "rates follow the frequency of the new codon (gy) or nucleotide (mg)"},
          nucleotide_option()};
}

RateModel codon_rates(const Dataset& data, const Settings& settings, const Arrays& fixed) {
  const std::string kind = chosen_word(settings, "frequencies", {"equal", "f1x4", "f3x4", "cf3x4", "f61"});
  const bool muse_gaut = chosen_word(settings, "rate-form", {"gy", "mg"}) == "mg";
  if (muse_gaut && kind == "f61") {
    throw InputError({"--rate-form"}, "mg follows the frequencies of nucleotides, and f61 has none",
                     "choose other --frequencies, or the model fmutsel");
  }
  RateModel model;
  const auto exchange = declare_exchange(settings, model.parameters);
  const PositionFrequencies positions = position_frequencies(data, kind == "f61" ? "equal" : kind, fixed, model);
  const CodonVector<double> frequencies =
      kind == "f61" ? free_frequencies(data, fixed, model) : codon_frequencies(positions, data.code);
  model.rates = [=, graph = CodonGraph(data.code)](const NamedValues& values) {
    return muse_gaut ? muse_gaut_rates(graph, exchange(values), positions)
                     : goldman_yang_rates(graph, exchange(values), frequencies);
  };
  return model;
}

std::vector<Option> fitness_rate_options() {
  return {{"fitness", std::string("observed"), "fitnesses match the frequencies (observed), or are fitted (estimated)"},
          nucleotide_option()};
}

RateModel fitness_rates(const Dataset& data, const Settings& settings, bool by_codon) {
  const bool estimated = chosen_word(settings, "fitness", {"observed", "estimated"}) == "estimated";
  RateModel model;
  const auto exchange = declare_exchange(settings, model.parameters);
  for (const char letter : kNucleotideLetters)
    model.parameters.shares.push_back({std::string("mutation_") + letter, 0.25});

  const FitnessGroups groups(data, by_codon);
  if (estimated) {
    PositionFrequencies equal;
    equal.fill({1, 1, 1, 1});
    const NamedValues starts = groups.matching(codon_frequencies(equal, data.code));
    for (const auto& [name, start] : starts) {
      if (name != groups.reference) {
        model.parameters.scalars.push_back(
            {name, {-29, 29}, std::max(-5.0, start - starts.at(groups.reference)), {Prior::Law::kNormal, -1, 2}});
      }
    }
    if (by_codon) model.nestings.push_back(amino_acid_fitness_as_null(data, groups));
  } else {
    model.counted = static_cast<int>(groups.frequencies.size()) - 1;
  }

  model.rates = [=, graph = CodonGraph(data.code), shares = model.parameters.shares](const NamedValues& values) {
    PositionFrequencies positions;
    for (int base = 0; base < kNucleotides; ++base) positions[0][base] = std::max(values.at(shares[base].name), 1e-8);
    positions[2] = positions[1] = positions[0];
    return muse_gaut_rates(graph, exchange(values), positions,
                           estimated ? groups.by_codon(values)
                                     : groups.by_codon(groups.matching(codon_frequencies(positions, graph.code()))));
  };
  return model;
}

}  // namespace codonbayes
