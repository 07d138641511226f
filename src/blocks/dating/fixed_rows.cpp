#include "fixed_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/parameters/fixed_by_partition.hpp"
#include "codonbayes/parameters/layout_options.hpp"
#include "codonbayes/parameters/sequence_parameters.hpp"

namespace codonbayes {
namespace {

bool is_of_clock(const std::string& name) { return name == "rate" || name == "sigma2"; }

/// The word of `--separate` that the partitions lack for this variable. Null if each has its own.
const char* lacking_separation(const std::string& name, const Separation& separate) {
  if (is_of_clock(name)) return nullptr;
  if (name == "alpha" || name == "p_invariant") return separate.gamma ? nullptr : "gamma";
  if (name.ends_with("_frequencies")) return separate.frequencies ? nullptr : "frequencies";
  return separate.exchangeabilities ? nullptr : "exchangeabilities";
}

/// Those that the model counts or brings, raised to the least that can be fixed.
std::vector<double> unestimated_frequencies(const DatingAnalysis& analysis, int partition) {
  const Alignment sites = select_sites(analysis.data.alignment, analysis.data.partitions[partition].sites);
  std::vector<double> frequencies = SequenceParameters(analysis.model, sites, {}).frequencies({});
  for (double& frequency : frequencies) frequency = std::max(frequency, 1e-8);
  return frequencies;
}

std::vector<double> rows_of_partitions(const std::string& name, const std::vector<double>& placeholder,
                                       const std::vector<Arrays>& parts, const DatingAnalysis& analysis,
                                       OpenRows& open) {
  const bool is_simplex = name.ends_with("_frequencies");
  const int width = is_simplex ? state_count(analysis.model.rates.alphabet) : 1;
  std::vector<double> rows;
  for (int part = 0; part < std::ssize(parts); ++part) {
    std::vector<double> row = placeholder;
    if (parts[part].contains(name)) {
      row = parts[part].at(name);
    } else if (is_of_clock(name)) {
      throw InputError({"--set " + name}, fmt::format("the partitions have one joint prior on {}", name),
                       "fix it in all of them, or in none");
    } else if (is_simplex && analysis.model.frequencies != SequenceModel::Frequencies::kEstimated) {
      row = unestimated_frequencies(analysis, part);
    } else {
      open.emplace(name, part);
    }
    if (std::ssize(row) != width) {
      throw InputError({"--set " + name}, fmt::format("{} cannot have {} values", name, row.size()),
                       fmt::format("give {} for all partitions, or {} for each in turn", width, width));
    }
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return rows;
}

}  // namespace

OpenRows arrange_fixed_rows(DatingAnalysis& analysis) {
  std::vector<Arrays> parts = fixed_by_partition(analysis.fixed, analysis.data);
  Arrays all;
  for (Arrays& part : parts) {
    Arrays exchanges;
    exchanges.insert(part.extract("exchangeabilities"));
    expand_arrays(analysis.model.rates, exchanges);
    part.merge(exchanges);
    all.insert(part.begin(), part.end());
  }
  const Separation separate(analysis.settings, "all");
  OpenRows open;
  for (auto& [name, values] : all) {
    if (parts.size() == 1) break;
    const char* const lacking = lacking_separation(name, separate);
    if (lacking == nullptr) values = rows_of_partitions(name, values, parts, analysis, open);
    for (const Arrays& part : parts) {
      if (lacking == nullptr || (part.contains(name) && part.at(name) == values)) continue;
      throw InputError({"--set " + name}, fmt::format("the partitions share {}", name),
                       fmt::format("give one value for all, or add {} to --separate", lacking));
    }
  }
  if (std::ranges::any_of(all, [](const auto& entry) { return entry.first.ends_with("_frequencies"); }))
    analysis.model.frequencies = SequenceModel::Frequencies::kEstimated;
  analysis.fixed = std::move(all);
  return open;
}

}  // namespace codonbayes
