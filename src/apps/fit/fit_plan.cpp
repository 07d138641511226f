#include "fit_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "options/request.hpp"

namespace codonbayes {
namespace {

using Role = FitJob::Role;

constexpr long kUsualGammaClasses = 4;

std::string clock_of(const Settings& settings) {
  return settings.contains("clock") ? std::get<std::string>(settings.at("clock")) : "";
}

Nesting same_values(std::string null) {
  return {std::move(null), [](NamedValues& /*values*/) {}};
}

/// What was given for the asked fit, and would be refused or would matter in this one.
std::string options_to_leave_out(const FitJob& test, const Request& request, const Dataset& data) {
  const std::string clock = clock_of(test.settings);
  std::vector<std::string> names;
  const auto add_if = [&](bool unwanted, const std::string& option) {
    if (unwanted && request.choices.has(option)) names.push_back("--" + option);
  };
  add_if(!test.keeps_calibrations, "calibrations");
  if (names.empty() && !test.keeps_calibrations && clock != "none" && !data.calibrations.empty())
    names.emplace_back("the calibrations in the tree");
  add_if(clock == "none" && !test.model->uses_root, "outgroup");
  for (const char* option : {"foreground", "foreground-clade"})
    add_if(clock != "local" && !test.model->uses_marks, option);
  for (const auto& entry : request.choices.fixed) {
    if (!test.fixed.contains(entry.first)) names.push_back("--set " + entry.first);
  }
  return names.empty() ? "" : fmt::format(", without {}", fmt::join(names, " and "));
}

/// Two calibrations can tell a local rate from the age of the root where the sequences alone cannot.
bool can_be_fitted(const FitJob& job, const Dataset& data) {
  try {
    return job.model->make_objective(job.analysis(data)) != nullptr;
  } catch (const InputError&) {
    return false;
  }
}

/// The fit under a clock keeps the model's name. It is tested against free lengths and, if local, a global clock.
/// Several calibrations also fix the ratios of ages, so the clock is tested without them, and they by themselves.
void add_with_clock_tests(FitJob job, const Request& request, const Dataset& data, std::vector<FitJob>& jobs) {
  const std::string clock = clock_of(job.settings);
  if (clock != "global" && clock != "local") return jobs.push_back(std::move(job));
  const auto under = [&](const std::string& other, std::string_view ending, bool calibrated) {
    FitJob test{job.name + std::string(ending), job.model, job.settings, job.fixed, {}, Role::kClockTest};
    test.settings["clock"] = other;
    test.keeps_calibrations = calibrated;
    if (other != "local")
      std::erase_if(test.fixed, [](const auto& entry) { return entry.first.starts_with("clock_rate_"); });
    test.options = fmt::format("--model {} --clock {}{}", job.name, other, options_to_leave_out(test, request, data));
    return test;
  };
  const auto add_above_last = [&](FitJob wider) {
    wider.start = jobs.back().name;
    wider.nestings.push_back(same_values(wider.start));
    jobs.push_back(std::move(wider));
  };
  FitJob uncalibrated = under(clock, kUncalibrated, /*calibrated=*/false);
  const bool fixes_ratios = data.calibrations.size() > 1;
  const bool tests_ages = fixes_ratios && can_be_fitted(uncalibrated, data);
  if (clock == "local") {
    jobs.push_back(under("global", kGlobalClock, !tests_ages));
    std::vector<Nesting>& nestings = tests_ages ? uncalibrated.nestings : job.nestings;
    nestings.insert(nestings.begin(), same_values(jobs.back().name));
  }
  jobs.push_back(job);
  if (tests_ages) add_above_last(std::move(uncalibrated));
  add_above_last(under("none", fixes_ratios && !tests_ages ? kNoClockOrAges : kNoClock, /*calibrated=*/false));
}

/// One matrix and its frequencies, with each kind of variation across sites.
void add_variations(const FitJob& plain, long classes, std::vector<FitJob>& jobs) {
  constexpr int kKinds = 4;
  for (int kind = 0; kind < kKinds; ++kind) {
    const bool invariant = kind % 2 == 1;
    const bool gamma = kind >= 2;
    FitJob job = plain;
    job.settings["gamma"] = gamma ? classes : 1L;
    job.settings["invariant"] = invariant;
    if (gamma) job.name += fmt::format("+G{}", classes);
    if (gamma) job.options += fmt::format(" --gamma {}", classes);
    if (invariant) {
      job.nestings = {{job.name, [](NamedValues& values) { values["p_invariant"] = 0; }}};
      job.name += "+I";
      job.options += " --invariant";
    }
    if (jobs.size() >= kKinds) job.start = jobs[jobs.size() - kKinds].name;
    jobs.push_back(std::move(job));
  }
}

std::vector<FitJob> candidates(const FitJob& asked, const Dataset& data) {
  const bool protein = data.alignment.alphabet == Alphabet::kAminoAcid;
  if (data.matrix && !protein)
    throw InputError({"--matrix"}, "the alignment holds nucleotides", "leave this out, or use --model aa-matrix");
  const long given = std::get<long>(asked.settings.at("gamma"));
  const long classes = given > 1 ? given : kUsualGammaClasses;
  std::vector<FitJob> jobs;
  for (const Model& model : models()) {
    if (model.alphabet != data.alignment.alphabet || model.name == "aa-gtr") continue;
    if (model.name == "aa-matrix" && !data.matrix) continue;
    FitJob job{model.name, &model, asked.settings, asked.fixed, {}, Role::kCandidate, "", "--model " + model.name};
    job.settings.merge(model.default_settings());
    add_variations(job, classes, jobs);
    if (!protein) continue;
    job.name += "+F";
    job.options += " --state-frequencies observed";
    job.settings["state-frequencies"] = std::string("observed");
    add_variations(job, classes, jobs);
  }
  return jobs;
}

}  // namespace

Analysis FitJob::analysis(const Dataset& data) const {
  Analysis result{data, settings, fixed};
  if (!keeps_calibrations) result.data.calibrations.clear();
  return result;
}

std::vector<FitJob> plan_fits(Request request, const Dataset& data) {
  std::vector<FitJob> jobs;
  for (const Model* model : request.models) {
    request.model = model;
    const Analysis analysis = analysis_of(request, data);
    FitJob job{model->name, model, analysis.settings, analysis.fixed, model->make_objective(analysis)->nestings()};
    if (model->name != kAutoModel) {
      add_with_clock_tests(std::move(job), request, data, jobs);
    } else if (job.fixed.empty()) {
      return candidates(job, data);
    } else {
      throw InputError({"--set"}, "the candidates of auto have different parameters", "name the models to compare");
    }
  }
  for (auto next = jobs.begin(); next != jobs.end(); ++next) {
    const auto ready = std::find_if(next, jobs.end(), [&](const FitJob& job) {
      return std::none_of(next, jobs.end(), [&](const FitJob& other) {
        return std::ranges::count(job.nestings, other.name, &Nesting::null) > 0;
      });
    });
    std::rotate(next, ready, ready + 1);
  }
  return jobs;
}

}  // namespace codonbayes
