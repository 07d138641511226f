#include "partitioned_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/parameters/coordinates.hpp"
#include "codonbayes/parameters/fixed_by_partition.hpp"

namespace codonbayes {

PartitionedData::PartitionedData(const Dataset& data, const Settings& settings, const Arrays& fixed)
    : whole(data), separate(settings, "rates") {
  const auto is_given = [&](const char* option) {
    return settings.contains(option) && !std::get<std::string>(settings.at(option)).empty();
  };
  const std::string kind = is_given("clock") ? chosen_word(settings, "clock", {"none", "global", "local"}) : "none";
  if (kind != "none") clock = kind == "global" ? Clock::kGlobal : Clock::kLocal;
  if (is_given("separate") && data.partitions.empty())
    throw InputError({"--separate"}, "there are no partitions", "add --partitions FILE, or leave this out");
  if (separate.lengths && clock != Clock::kNone)
    throw InputError({"--separate"}, "a clock gives all partitions the same ages", "separate rates instead of lengths");
  if (!data.calibrations.empty() && clock == Clock::kNone)
    throw InputError({"--calibrations"}, "there are no ages without a clock", "add --clock global, or leave this out");

  if (data.partitions.size() < 2) {
    separate = Separation({}, "none");
    parts.push_back(
        {"", std::vector<std::size_t>(data.alignment.sites), {data.code, data.alignment, data.tree}, {}, 1});
    std::iota(parts[0].sites.begin(), parts[0].sites.end(), 0);
  } else {
    for (const auto& [name, sites] : data.partitions) {
      parts.push_back({'[' + name + ']',
                       sites,
                       {data.code, select_sites(data.alignment, sites), data.tree},
                       {},
                       static_cast<double>(sites.size()) / static_cast<double>(data.alignment.sites)});
    }
  }
  separate.rates &= !separate.lengths;

  Arrays of_parts;
  for (const auto& entry : fixed)
    (clock == Clock::kLocal && entry.first.starts_with("clock_rate_") ? fixed_for_clock : of_parts).insert(entry);
  std::vector<Arrays> by_part = fixed_by_partition(of_parts, data);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    parts[part].fixed = std::move(by_part[part]);
    if (!separate.rates || !parts[part].fixed.contains("partition_rate")) continue;
    const std::vector<double> rate = parts[part].fixed.extract("partition_rate").mapped();
    fixed_rates.push_back(rate.size() == 1 ? rate[0] : 0);
  }
  const auto is_rate = [](double rate) { return rate >= 1e-6 && rate <= 1e6; };
  if (!fixed_rates.empty() && std::ranges::count_if(fixed_rates, is_rate) < std::ssize(parts)) {
    throw InputError({"--set partition_rate"}, fmt::format("partition_rate takes {} positive values", parts.size()),
                     "give one for each partition; only their ratios matter");
  }
}

std::vector<std::string> PartitionedData::suffixes() const {
  std::vector<std::string> all(parts.size());
  std::ranges::transform(parts, all.begin(), &Part::suffix);
  return all;
}

NamedValues values_of_part(const std::string& suffix, const NamedValues& values) {
  if (suffix.empty()) return values;
  NamedValues own;
  for (const auto& [name, value] : values) {
    if (name.ends_with(suffix)) {
      own[name.substr(0, name.size() - suffix.size())] = value;
    } else if (!name.ends_with(']')) {
      own.emplace(name, value);
    }
  }
  return own;
}

void change_each_part(std::span<const std::string> suffixes, NamedValues& values,
                      const std::function<void(std::size_t, NamedValues&)>& change) {
  NamedValues changed = values;
  for (std::size_t part = 0; part < suffixes.size(); ++part) {
    NamedValues own = values_of_part(suffixes[part], values);
    change(part, own);
    for (const auto& [name, value] : own) changed[name + suffixes[part]] = value;
  }
  values = std::move(changed);
}

void PartitionedData::refuse_unknown(std::size_t part, std::span<const std::string> known) const {
  for (const auto& entry : parts[part].fixed) {
    if (std::ranges::count(known, entry.first) == 0) refuse_unknown_parameter(entry.first, known);
  }
}

}  // namespace codonbayes
