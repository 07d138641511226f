#include "command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "settings_file.hpp"

namespace codonbayes {
namespace {

/// What is read into the dataset only for the models that use it.
std::vector<OptionSpec> input_options() {
  return {
      {"profiles", Kind::kPath, "Measured amino-acid preferences of each site, held fixed"},
      {"traits", Kind::kPath, "A table of the taxa's traits"},
      {"calibrations", Kind::kPath, "A table of bounds on the ages of nodes"},
      {"partitions", Kind::kPath, "Genes or other sets of sites: a table, a RAxML or NEXUS file, or codon-positions"},
      {"matrix", Kind::kPath, "Amino-acid exchangeabilities and frequencies, in the layout of PAML's .dat files"},
      {"outgroup", Kind::kTaxa, "Root the tree on the branch that leads to these taxa"},
      {.name = "foreground",
       .kind = Kind::kTaxa,
       .help = "Give the branch above these taxa's common ancestor a class of its own; can be repeated",
       .repeats = true},
      {.name = "foreground-clade",
       .kind = Kind::kTaxaOrFlag,
       .help = "The same for that branch and all below it. Without taxa, it does so for each --foreground",
       .repeats = true}};
}

bool uses(const Model& model, const OptionSpec& input) {
  if (input.kind == Kind::kPath) return std::ranges::count(model.tables, input.name) > 0;
  return input.name == "outgroup" ? model.uses_root : model.uses_marks;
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

std::vector<const Model*> chosen_models(std::span<const Model> models, const Choices& choices, bool several) {
  const auto given = choices.options.find("model");
  if (given == choices.options.end()) return {&models.front()};
  const auto list = std::get<std::string>(checked_value(model_option(models), given->second));
  std::vector<const Model*> chosen;
  for (const std::string& name : split_at_commas(list)) {
    const auto found = std::ranges::find(models, name, &Model::name);
    if (found == models.end()) {
      const auto names = names_of(models);
      throw InputError(given->second.where, fmt::format("there is no model '{}'", name),
                       nearest_or(name, names, fmt::format("choose one of {}", fmt::join(names, ", "))));
    }
    if (std::ranges::count(chosen, &*found) == 0) chosen.push_back(&*found);
  }
  if (chosen.size() > 1 && !several) {
    throw InputError(given->second.where, "this command takes one model", "name one; only fit compares several");
  }
  for (const Model* model : chosen) {
    if (model->alphabet == chosen.front()->alphabet) continue;
    throw InputError(given->second.where,
                     fmt::format("{} and {} read the alignment differently, so their likelihoods cannot be compared",
                                 chosen.front()->name, model->name),
                     "fit them one after the other");
  }
  return chosen;
}

std::vector<OptionSpec> options_of(const Model& model, bool any_input) {
  std::vector<OptionSpec> specs = input_options();
  std::erase_if(specs, [&](const OptionSpec& input) { return !any_input && !uses(model, input); });
  for (const Option& option : model.options) specs.push_back(spec_of(option));
  return specs;
}

/// What a model with the option `--clock` takes besides, once that is given.
std::vector<OptionSpec> clock_inputs(const Model& model, const Choices& choices) {
  const auto clock = choices.options.find("clock");
  if (clock == choices.options.end() || std::ranges::count(model.options, "clock", &Option::name) == 0) return {};
  const auto is = [&](const char* word) { return clock->second.value == OptionValue(std::string(word)); };
  std::vector<OptionSpec> specs = input_options();
  std::erase_if(specs, [&](const OptionSpec& input) {
    if (input.name.starts_with("foreground")) return !is("local");
    return is("none") || (input.name != "outgroup" && input.name != "calibrations");
  });
  return specs;
}

/// The options that have an effect on this command with these models.
std::vector<OptionSpec> options_in_use(const Program& program, const Command& command,
                                       std::span<const Model* const> models, const Choices& choices) {
  std::vector<OptionSpec> specs = command.options;
  append(specs, common_options());
  if (models.empty()) return specs;
  specs.push_back(model_option(program.models));
  for (const Model* model : models) {
    append(specs, options_of(*model, command.model_use == ModelUse::kAnyInput));
    append(specs, clock_inputs(*model, choices));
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

/// Gives each value its type, and returns the names of the options that are not `in_use`. An option of a model that
/// is not `model` is a fault.
std::vector<std::string> check_values(const Program& program, const Model* model, std::span<const OptionSpec> in_use,
                                      Choices& choices, std::vector<Fault>& faults) {
  const std::vector<OptionSpec> known = all_options(program);
  const std::vector<OptionSpec> of_models = model_options(program.models);
  std::vector<std::string> unused;
  for (auto& [name, given] : choices.options) {
    const OptionSpec* spec = find(in_use, name);
    if (spec == nullptr && model != nullptr && find(of_models, name) != nullptr) {
      faults.push_back({given.where, fmt::format("the model {} would ignore {}", model->name, name),
                        given.from_file() ? "leave it out, or move it to the [table] of a model that uses it"
                                          : "leave it out, or choose another --model"});
      continue;
    }
    if (spec == nullptr) unused.push_back(name);
    try {
      given.value = checked_value(spec != nullptr ? *spec : *find(known, name), given);
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  return unused;
}

/// The uses on the command line or, if it has none, those in the settings file, in the order of their lines.
void check_repeated(std::span<const OptionSpec> in_use, Choices& choices) {
  for (auto& [name, given] : choices.repeated) given.value = checked_value(*find(in_use, name), given);
  const auto has_taxa = [](const auto& use) { return std::holds_alternative<std::string>(use.second.value); };
  if (std::ranges::any_of(choices.repeated, has_taxa)) return;
  for (const auto& [name, given] : choices.options) {
    if (given.from_file() && find(in_use, name)->repeats) choices.repeated.emplace_back(name, given);
  }
  std::ranges::stable_sort(choices.repeated, {}, [](const auto& use) { return use.second.where.line; });
}

}  // namespace

std::vector<OptionSpec> common_options() {
  return {{"genetic-code", Kind::kWhole, "NCBI's number for the genetic code [1]", 1, 1000},
          {"seed", Kind::kSeed, "Seed for random numbers [drawn and recorded]"},
          {"threads", Kind::kWhole, "Threads to use [the CPUs that this process may use]", 1, 4096},
          {"quiet", Kind::kFlag, "Print no progress and no notices"}};
}

std::vector<OptionSpec> model_options(std::span<const Model> models) {
  std::vector<OptionSpec> specs = input_options();
  specs.insert(specs.begin(), model_option(models));
  for (const Model& model : models) {
    for (const Option& option : model.options) {
      if (find(specs, option.name) == nullptr) specs.push_back(spec_of(option));
    }
  }
  return specs;
}

std::vector<OptionSpec> fit_options(std::span<const Model> models) {
  std::vector<OptionSpec> specs{{"model", Kind::kWord, "The models, with commas between"}};
  for (const Model& model : models) {
    if (!model.make_objective) continue;
    specs.front().help += fmt::format("\n{}: {}", model.name, model.description);
    append(specs, options_of(model, /*any_input=*/false));
  }
  std::erase_if(specs, [](const OptionSpec& spec) { return spec.name.starts_with("prior-"); });
  return specs;
}

void complete_request(const Program& program, const Command& command, const std::string& config, Request& request) {
  Choices& choices = request.choices;
  std::vector<Fault> faults;
  SettingsFile file;
  if (!config.empty()) {
    file = read_settings_file(find_settings_file(config), all_options(program), names_of(program.models), faults);
  }
  if (command.model_use != ModelUse::kNone) {
    request.models = chosen_models(program.models, choices.has("model") ? choices : file.general,
                                   command.model_use == ModelUse::kSeveral);
    request.model = std::ranges::max(request.models, {}, &Model::uses_marks);
  }

  // The command line wins over the model's table, and that over the rest of the file.
  std::vector<std::string> for_other_commands;
  for (const Model& model : program.models) {
    const auto table = file.by_model.find(model.name);
    if (table == file.by_model.end()) continue;
    if (request.model == nullptr) for_other_commands.push_back(fmt::format("[{}]", model.name));
    std::vector<Fault> own;
    Choices checked = table->second;
    std::vector<OptionSpec> specs = options_of(model, /*any_input=*/false);
    append(specs, clock_inputs(model, checked));
    check_values(program, &model, specs, checked, own);
    faults.insert(faults.end(), own.begin(), own.end());
    if (std::ranges::count(request.models, &model) > 0 && own.empty()) choices.fill_from(table->second);
  }
  choices.fill_from(std::move(file.general));

  const std::vector<OptionSpec> in_use = options_in_use(program, command, request.models, choices);
  std::ranges::move(check_values(program, request.model, in_use, choices, faults),
                    std::back_inserter(for_other_commands));
  // A command that can check instead of writing asks for the place itself.
  if (const OptionSpec* output = find(command.options, "output");
      output != nullptr && !choices.has("output") && find(command.options, "check") == nullptr) {
    const Location where{"--output"};
    faults.push_back({where, "no place is given for the results", "add -o " + output->placeholder});
  }
  if (!faults.empty()) {
    std::ranges::stable_sort(faults, {}, [](const Fault& fault) { return fault.where.line; });
    throw InputError(std::move(faults));
  }

  // One settings file serves all the commands of an analysis.
  for (const auto& name : for_other_commands) choices.options.erase(name);
  check_repeated(in_use, choices);
  if (request.model == nullptr && !choices.fixed.empty()) for_other_commands.emplace_back("[set]");
  if (!for_other_commands.empty()) {
    request.notices.push_back(fmt::format("These settings in {} are for other commands, and are not used: {}.", config,
                                          fmt::join(for_other_commands, ", ")));
  }
}

}  // namespace codonbayes
