#include "request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "codonbayes/input/describe.hpp"
#include "codonbayes/input/find_taxon.hpp"
#include "codonbayes/input/tree_calibrations.hpp"
#include "cpus.hpp"

namespace codonbayes {
namespace {

/// A fixed length and a stopping rule exclude each other. Where one is in the settings file, the command line wins.
Choices without_overruled_length(Choices choices) {
  const auto on_command_line = [&](const char* name) {
    return choices.has(name) && !choices.options.at(name).from_file();
  };
  for (const char* rule : {"target-ess", "max-draws"}) {
    if (on_command_line("draws") && !on_command_line(rule)) choices.options.erase(rule);
    if (on_command_line(rule) && !on_command_line("draws")) choices.options.erase("draws");
  }
  return choices;
}

std::vector<Foreground> foregrounds(const Choices& choices) {
  const auto flag = choices.options.find("foreground-clade");
  const auto is_on = [](const Located<OptionValue>& given) { return given.value == OptionValue(true); };
  const bool all_clades = (flag != choices.options.end() && is_on(flag->second)) ||
                          std::ranges::any_of(choices.repeated, [&](const auto& use) { return is_on(use.second); });
  std::vector<Foreground> classes;
  for (const auto& [name, given] : choices.repeated) {
    if (const auto* taxa = std::get_if<std::string>(&given.value)) {
      classes.push_back({split_at_commas(*taxa), all_clades || name == "foreground-clade"});
    }
  }
  if (all_clades && classes.empty()) {
    throw InputError(flag->second.where, "no taxa are given for the clade",
                     "name them, as in --foreground-clade ant,bee");
  }
  return classes;
}

}  // namespace

InputFiles input_files(const Request& request) {
  const Choices& choices = request.choices;
  const auto path = [&](const char* name) { return choices.get<std::string>(name).value_or(""); };
  const auto outgroup = choices.get<std::string>("outgroup");
  const bool reads_labels =
      !choices.has("calibrations") && choices.get<std::string>("clock").value_or("none") != "none";
  return {.profiles = path("profiles"),
          .traits = path("traits"),
          .calibrations = reads_labels ? std::string(kCalibrationsInTree) : path("calibrations"),
          .partitions = path("partitions"),
          .matrix = path("matrix"),
          .alphabet = request.model != nullptr ? request.model->alphabet : Alphabet::kCodon,
          .genetic_code = static_cast<int>(choices.get<long>("genetic-code").value_or(1)),
          .mask_stops = choices.flag("mask-stops"),
          .outgroup = outgroup ? split_at_commas(*outgroup) : std::vector<std::string>(),
          .foregrounds = foregrounds(choices)};
}

Analysis analysis_of(const Request& request, Dataset data) {
  const Choices& choices = request.choices;
  Analysis analysis{std::move(data), request.model->default_settings()};
  for (auto& [name, value] : analysis.settings) {
    if (choices.has(name)) value = choices.options.at(name).value;
  }
  for (const auto& [name, values] : choices.fixed) analysis.fixed[name] = values.value;
  return analysis;
}

RunOptions run_options(const Request& request) {
  const Choices choices = without_overruled_length(request.choices);
  RunOptions options;
  options.force = choices.flag("force");
  options.seed = choices.get<long>("seed");
  options.chains = choices.get<long>("chains");
  options.warmup = choices.get<long>("warmup");
  options.draws = choices.get<long>("draws");
  options.target_ess = choices.get<double>("target-ess");
  options.max_draws = choices.get<long>("max-draws");
  options.threads = threads_of(request);
  if (const auto seconds = choices.get<double>("time-limit")) options.time_limit.emplace(*seconds);
  if (const auto seconds = choices.get<double>("checkpoint-every")) {
    options.checkpoint_every = std::chrono::duration<double>(*seconds);
  }
  options.quiet = choices.flag("quiet");
  return options;
}

int threads_of(const Request& request) {
  return static_cast<int>(request.choices.get<long>("threads").value_or(usable_cpus()));
}

void check_genetic_code(const Request& request, const AnalysisTexts& stored) {
  const auto wanted = request.choices.get<long>("genetic-code");
  if (!wanted) return;
  const int used = from_texts(stored).code.number();
  if (*wanted == used) return;
  throw InputError(request.choices.options.at("genetic-code").where,
                   fmt::format("the run was made with genetic code {}, not {}", used, *wanted),
                   "leave the option out, or start a new run");
}

Reference chosen_reference(const Request& request, const Dataset& data) {
  const auto name = request.choices.get<std::string>("reference");
  if (!name) return {};
  const Location& where = request.choices.options.at("reference").where;
  return reference_of(data.alignment, data.code, find_taxon(data.alignment, *name, where));
}

bool reads_marks(const Request& request) {
  return request.model->uses_marks || request.choices.get<std::string>("clock") == "local";
}

void tell_of_tables(Request& request, const Dataset& data, bool fits) {
  if (!data.partitions.empty() && std::ranges::count(request.model->tables, "partitions") == 0)
    request.notices.push_back(fmt::format("The partitions are ignored: {} has none.", request.model->name));
  if (fits && !data.calibrations.empty())
    request.notices.emplace_back("A fit holds each calibrated node at the middle of its bounds.");
}

void tell_of_marks(Request& request, const Tree& tree) {
  const std::string& model = request.model->name;
  const std::map<int, std::string> marks = describe_marks(tree);
  if (reads_marks(request)) {
    for (const auto& [mark, branches] : marks)
      request.notices.push_back(fmt::format("Class {} is {}.", mark, branches));
  } else if (!marks.empty()) {
    request.notices.push_back(fmt::format("The marks on branches are ignored: {} has no classes of branches.", model));
  }
}

void refuse_without_sampler(const Model& model) {
  if (model.make_sampler) return;
  throw InputError({"--model"}, fmt::format("{} has no sampler, so it cannot be run", model.name),
                   "fit it by maximum likelihood with 'codonbayes fit'");
}

void print_notices(Request& request) {
  if (!request.choices.flag("quiet")) {
    for (const auto& notice : request.notices) fmt::print(stderr, "notice: {}\n", notice);
  }
  request.notices.clear();
}

}  // namespace codonbayes
