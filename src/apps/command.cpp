#include "command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "settings_file.hpp"

namespace codonbayes {
namespace {

std::vector<OptionSpec> table_options() {
  return {{"profiles", Kind::kPath, "Measured amino-acid preferences of each site, held fixed"},
          {"traits", Kind::kPath, "A table of the taxa's traits"},
          {"calibrations", Kind::kPath, "A table of bounds on the ages of nodes"}};
}

const OptionSpec* find(std::span<const OptionSpec> specs, std::string_view name) {
  const auto found = std::ranges::find(specs, name, &OptionSpec::name);
  return found == specs.end() ? nullptr : &*found;
}

void append(std::vector<OptionSpec>& specs, const std::vector<OptionSpec>& more) {
  specs.insert(specs.end(), more.begin(), more.end());
}

std::vector<std::string> names_of(std::span<const Model> models) {
  std::vector<std::string> names(models.size());
  std::ranges::transform(models, names.begin(), &Model::name);
  return names;
}

OptionSpec model_option(std::span<const Model> models) {
  std::string help = fmt::format("The model [{}]", models.front().name);
  for (const Model& model : models) help += fmt::format("\n{}: {}", model.name, model.description);
  return {"model", Kind::kWord, help};
}

const Model& chosen_model(std::span<const Model> models, const Choices& choices) {
  const auto given = choices.options.find("model");
  if (given == choices.options.end()) return models.front();
  const auto name = std::get<std::string>(checked_value(model_option(models), given->second));
  const auto found = std::ranges::find(models, name, &Model::name);
  if (found != models.end()) return *found;
  const auto names = names_of(models);
  throw InputError(given->second.where, fmt::format("there is no model '{}'", name),
                   nearest_or(name, names, fmt::format("choose one of {}", fmt::join(names, ", "))));
}

/// The options that have an effect on this command with this model.
std::vector<OptionSpec> options_in_use(const Program& program, const Command& command, const Model* model) {
  std::vector<OptionSpec> specs = command.options;
  append(specs, common_options());
  if (model == nullptr) return specs;
  specs.push_back(model_option(program.models));
  for (const Option& option : model->options) specs.push_back(spec_of(option));
  for (const OptionSpec& table : table_options()) {
    const bool used = std::ranges::count(model->tables, table.name) > 0;
    if (used || command.model_use == ModelUse::kAnyTable) specs.push_back(table);
  }
  return specs;
}

std::vector<OptionSpec> all_options(const Program& program) {
  std::vector<OptionSpec> specs = common_options();
  for (const Command& command : program.commands) append(specs, command.options);
  append(specs, model_options(program.models));
  append(specs, program.other_options);
  return specs;
}

}  // namespace

std::vector<OptionSpec> common_options() {
  return {{"genetic-code", Kind::kWhole, "NCBI's number for the genetic code [1]", 1, 1000},
          {"seed", Kind::kSeed, "Seed for random numbers [drawn and recorded]"},
          {"threads", Kind::kWhole, "Threads to use [the CPUs that this process may use]", 1, 4096},
          {"quiet", Kind::kFlag, "Print no progress and no notices"}};
}

std::vector<OptionSpec> model_options(std::span<const Model> models) {
  std::vector<OptionSpec> specs = table_options();
  specs.insert(specs.begin(), model_option(models));
  for (const Model& model : models) {
    for (const Option& option : model.options) {
      if (find(specs, option.name) == nullptr) specs.push_back(spec_of(option));
    }
  }
  return specs;
}

void complete_request(const Program& program, const Command& command, const std::string& config, Request& request) {
  Choices& choices = request.choices;
  std::vector<Fault> faults;
  const std::vector<OptionSpec> known = all_options(program);
  if (!config.empty()) {
    Choices from_file = read_settings_file(find_settings_file(config), known, faults);
    choices.options.merge(from_file.options);  // Keeps what the command line gave.
    choices.fixed.merge(from_file.fixed);
  }
  if (command.model_use != ModelUse::kNone) request.model = &chosen_model(program.models, choices);

  const std::vector<OptionSpec> in_use = options_in_use(program, command, request.model);
  const std::vector<OptionSpec> of_models = model_options(program.models);
  std::vector<std::string> for_other_commands;
  for (auto& [name, given] : choices.options) {
    const OptionSpec* spec = find(in_use, name);
    if (spec == nullptr && request.model != nullptr && find(of_models, name) != nullptr) {
      faults.push_back({given.where, fmt::format("the model {} would ignore {}", request.model->name, name),
                        "leave it out, or choose another --model"});
      continue;
    }
    if (spec == nullptr) for_other_commands.push_back(name);
    try {
      given.value = checked_value(spec != nullptr ? *spec : *find(known, name), given);
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  if (const OptionSpec* output = find(command.options, "output"); output != nullptr && !choices.has("output")) {
    const Location where{"--output"};
    faults.push_back({where, "no place is given for the results", "add -o " + output->placeholder});
  }
  if (!faults.empty()) {
    std::ranges::stable_sort(faults, {}, [](const Fault& fault) { return fault.where.line; });
    throw InputError(std::move(faults));
  }

  // One settings file serves all the commands of an analysis.
  for (const auto& name : for_other_commands) choices.options.erase(name);
  if (request.model == nullptr && !choices.fixed.empty()) for_other_commands.emplace_back("[set]");
  if (!for_other_commands.empty()) {
    request.notices.push_back(fmt::format("These settings in {} are for other commands, and are not used: {}.", config,
                                          fmt::join(for_other_commands, ", ")));
  }
}

}  // namespace codonbayes
