#include "fit_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "request.hpp"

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

/// The fit under a clock keeps the model's name. It is tested against free lengths and, if local, a global clock.
void add_with_clock_tests(FitJob job, std::vector<FitJob>& jobs) {
  const std::string clock = clock_of(job.settings);
  const auto under = [&](const char* other, std::string_view ending) {
    FitJob test{job.name + std::string(ending), job.model, job.settings, job.fixed, {}, Role::kClockTest};
    test.settings["clock"] = std::string(other);
    std::erase_if(test.fixed, [](const auto& entry) { return entry.first.starts_with("clock_rate_"); });
    test.options = fmt::format("--model {} --clock {}", job.name, other);
    return test;
  };
  if (clock == "local") {
    jobs.push_back(under("global", kGlobalClock));
    job.nestings.insert(job.nestings.begin(), same_values(jobs.back().name));
  }
  jobs.push_back(job);
  if (clock != "global" && clock != "local") return;
  jobs.push_back(under("none", kNoClock));
  jobs.back().nestings = {same_values(job.name)};
  jobs.back().start = job.name;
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
  if (role == Role::kClockTest && name.ends_with(kNoClock)) result.data.calibrations.clear();
  return result;
}

std::vector<FitJob> plan_fits(Request request, const Dataset& data) {
  std::vector<FitJob> jobs;
  for (const Model* model : request.models) {
    request.model = model;
    const Analysis analysis = analysis_of(request, data);
    FitJob job{model->name, model, analysis.settings, analysis.fixed, model->make_objective(analysis)->nestings()};
    if (model->name != kAutoModel) {
      add_with_clock_tests(std::move(job), jobs);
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
