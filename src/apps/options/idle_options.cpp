#include "idle_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/blocks/dating.hpp"
#include "codonbayes/process/substitution_models.hpp"
#include "request.hpp"

namespace codonbayes {
namespace {

struct Idleness {
  std::string_view prefix;  ///< Of the options' names.
  bool holds;
  const char* reason;
};

bool model_has_kappa(const std::string& name) {
  const auto model = std::ranges::find(substitution_models(), name, &SubstitutionModel::name);
  return model != substitution_models().end() && !model->parameters.empty() &&
         model->parameters.front().name.starts_with("kappa");
}

std::vector<Idleness> idleness_of(const Request& request, const Settings& settings, const Dataset& data) {
  const auto is_fixed = [&](const char* name) { return request.choices.fixed.contains(name); };
  const bool has_fixed_ages = std::get<bool>(settings.at("fixed-ages"));
  const bool has_one_part = data.partitions.size() < 2;
  const bool has_no_cauchy =
      std::ranges::none_of(data.calibrations, [](const Calibration& one) { return std::isinf(one.upper); });
  return {{"separate", data.partitions.empty(), "there are no partitions"},
          {"prior-sigma2-", std::get<std::string>(settings.at("clock")) == "global", "a global clock has no sigma2"},
          {"prior-sigma2-", is_fixed("sigma2"), "sigma2 is fixed"},
          {"prior-sigma2-concentration", has_one_part, "there are no partitions"},
          {"prior-rate-", is_fixed("rate"), "the rate is fixed"},
          {"prior-rate-concentration", has_one_part, "there are no partitions"},
          {"prior-kappa-", !model_has_kappa(request.model->name), "the model has no kappa"},
          {"prior-kappa-", is_fixed("kappa"), "kappa is fixed"},
          {"prior-alpha-", std::get<long>(settings.at("gamma")) == 1, "there is no alpha without --gamma"},
          {"prior-alpha-", is_fixed("alpha"), "alpha is fixed"},
          {"prior-birth", has_fixed_ages, "the ages are fixed"},
          {"prior-death", has_fixed_ages, "the ages are fixed"},
          {"prior-sampling", has_fixed_ages, "the ages are fixed"},
          {"prior-ages", data.calibrations.empty(), "there are no calibrations"},
          {"calibration-", data.calibrations.empty(), "there are no calibrations"},
          {"calibration-offset", has_no_cauchy, "no calibration has a lower bound alone"},
          {"calibration-spread", has_no_cauchy, "no calibration has a lower bound alone"}};
}

}  // namespace

void refuse_idle_dating_options(Request& request, const Dataset& data) {
  const Settings settings = analysis_of(request, {}).settings;
  if (!settings.contains("prior-sigma2-mean") || !asks_for_dating(settings)) return;
  const std::vector<Idleness> cases = idleness_of(request, settings, data);
  std::vector<Fault> faults;
  std::vector<std::string> of_file;
  for (const auto& [name, given] : request.choices.options) {
    const auto idle = std::ranges::find_if(
        cases, [&option = name](const Idleness& one) { return one.holds && option.starts_with(one.prefix); });
    if (idle == cases.end()) continue;
    if (given.from_file()) {
      of_file.push_back(name);
    } else {
      faults.push_back({given.where, fmt::format("{} would be ignored: {}", name, idle->reason), "leave it out"});
    }
  }
  if (!faults.empty()) throw InputError(std::move(faults));
  if (!of_file.empty())
    request.notices.push_back(fmt::format("These settings have no effect here: {}.", fmt::join(of_file, ", ")));
}

}  // namespace codonbayes
