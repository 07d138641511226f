#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <utility>

#include "command.hpp"
#include "paml/control_command.hpp"
#include "settings_file.hpp"

namespace codonbayes {
namespace {

std::string placeholder(const OptionSpec& spec) {
  if (!spec.placeholder.empty()) return spec.placeholder;
  switch (spec.kind) {
    case Kind::kReal:
      return "X";
    case Kind::kWord:
      return "NAME";
    case Kind::kPath:
      return "FILE";
    case Kind::kDuration:
      return "TIME";
    case Kind::kTaxa:
      return "TAXON[,TAXON]";
    case Kind::kTaxaOrFlag:
      return "[TAXON[,TAXON]]";
    default:
      return "N";
  }
}

/// A group that the help leaves out. CLI11's own hidden options have no names.
constexpr const char* kUnlisted = "Unlisted";

/// Shows an option as `--name PLACEHOLDER`, without CLI11's marks for types and counts.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(36); }

  std::string make_group(std::string group, bool is_positional,
                         std::vector<const CLI::Option*> options) const override {
    return group == kUnlisted ? "" : Formatter::make_group(std::move(group), is_positional, std::move(options));
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

/// CLI11 only collects the text, so that the command line and settings files go through the same checks.
void declare(CLI::App& app, std::span<const OptionSpec> specs, const std::string& group) {
  for (const OptionSpec& spec : specs) {
    const std::string names = (spec.letter != 0 ? fmt::format("-{},--", spec.letter) : "--") + spec.name;
    CLI::Option* option =
        spec.kind == Kind::kFlag ? app.add_flag(names) : app.add_option(names)->type_name(placeholder(spec));
    if (spec.kind == Kind::kTaxaOrFlag) option->expected(0, 1)->default_str("true");
    option->description(spec.help)->group(spec.name.starts_with("prior-") ? "Priors" : group);
  }
}

void declare(CLI::App& app, const Program& program, const Command& command) {
  for (const Argument& argument : command.arguments) {
    CLI::Option* option = app.add_option(argument.name)->description(argument.help)->required(argument.required);
    if (argument.repeats) option->expected(1, -1)->allow_extra_args();
  }
  declare(app, command.options, "Options");
  app.add_option("--config")
      ->type_name("FILE")
      ->description("TOML settings, or the name of supplied ones: bayescode, mcmctree");
  declare(app, common_options(), "Options");
  if (command.model_use == ModelUse::kNone) return;

  app.add_option("--set")
      ->type_name("NAME=V[,V...]")
      ->description("Fix a parameter, by its name in the output; can be repeated")
      ->group("Model")
      ->take_all();
  const std::vector<OptionSpec> of_models = model_options(program.models);
  declare(app, of_models, "Model");
  if (!command.only_fits) return;
  // The others stay known, so that a user who gives one is told why it does not apply.
  for (const OptionSpec& spec : of_models) app.get_option("--" + spec.name)->group(kUnlisted);
  for (const OptionSpec& spec : fit_options(program.models))
    app.get_option("--" + spec.name)->group("Model")->description(spec.help);
}

/// What `app` was given. Returns the settings file, if any.
std::string collect(const CLI::App& app, std::span<const OptionSpec> of_models, Request& request) {
  const auto repeats = [&](const std::string& name) {
    return std::ranges::any_of(of_models, [&](const auto& spec) { return spec.repeats && "--" + spec.name == name; });
  };
  std::map<std::string, std::size_t> uses;
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    if (repeats(name))
      request.choices.repeated.push_back({name.substr(2), {option->results().at(uses[name]++), {name}}});
  }

  std::string config;
  for (const CLI::Option* option : app.get_options()) {
    const std::vector<std::string>& texts = option->results();
    const std::string name = option->get_name();
    if (texts.empty()) continue;
    if (option->get_positional()) {
      request.arguments.insert(request.arguments.end(), texts.begin(), texts.end());
    } else if (name == "--set") {
      for (const auto& text : texts) add_fixed_value(text, request.choices);
    } else if (!repeats(name) && std::ranges::count(texts, texts.front()) < std::ssize(texts)) {
      throw InputError({name}, "it is given more than once, with different values", "leave one out");
    } else if (name == "--config") {
      config = std::get<std::string>(checked_value({"config", Kind::kPath, ""}, {texts.front(), {name}}));
    } else {
      request.choices.options[name.substr(2)] = {texts.front(), {name}};
    }
  }
  return config;
}

[[noreturn]] void refuse_usage(const CLI::App& program, const CLI::ParseError& error) {
  const CLI::App& app = program.get_subcommands().empty() ? program : *program.get_subcommands().front();
  const std::string see_help =
      fmt::format("see '{}{} --help'", program.get_name(), &app == &program ? "" : " " + app.get_name());
  const std::vector<std::string> unexpected = program.remaining(/*recurse=*/true);
  if (unexpected.empty()) throw InputError({}, error.what(), see_help);

  const auto option = std::ranges::find_if(unexpected, [](const std::string& word) { return word.starts_with('-'); });
  const std::vector<const CLI::App*> commands = app.get_subcommands({});
  std::vector<std::string> known;
  if (!commands.empty() && option != unexpected.begin()) {
    for (const CLI::App* command : commands) known.push_back(command->get_name());
    throw InputError({}, fmt::format("there is no command '{}'", unexpected.front()),
                     nearest_or(unexpected.front(), known, see_help));
  }
  if (option == unexpected.end()) {
    const bool assignment = unexpected.front().find('=') != std::string::npos;
    throw InputError({}, fmt::format("'{}' is one argument too many", unexpected.front()),
                     assignment ? "give each fixed parameter a --set of its own" : see_help);
  }
  const std::string name = option->substr(0, option->find('='));
  if (!commands.empty() || !program.remaining().empty() != (&app == &program)) {
    throw InputError({name}, "options go after the command", see_help);
  }
  for (const CLI::Option* one : app.get_options()) known.push_back(one->get_name());
  throw InputError({name}, "this command has no such option", nearest_or(name, known, see_help));
}

}  // namespace

int run_program(const Program& program, int argc, const char* const* argv) {
  if (const auto status = run_control_file(program, std::span(argv, argc))) return *status;
  CLI::App app(program.help, program.name);
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer("Examples, settings and scripts for clusters are in " + supplied_folder().string());
  app.option_defaults()->take_all();
  const std::string version = program.name + " " CODONBAYES_VERSION;
  app.set_version_flag("--version", version);
  std::vector<CLI::App*> parsers;
  for (const Command& command : program.commands) {
    parsers.push_back(command.name.empty() ? &app : app.add_subcommand(command.name, command.help)->group("Commands"));
    if (!command.name.empty()) {
      app.require_subcommand(1);
      parsers.back()->set_version_flag("--version", version);
    }
    // CLI11 compares each new option with all before it, which for every command would take longer than a small fit.
    if (command.name.empty() || std::find(argv, argv + argc, command.name) != argv + argc)
      declare(*parsers.back(), program, command);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, error);
  }

  const auto parser = std::ranges::find_if(parsers, [](const CLI::App* one) { return one->parsed(); });
  const Command& command = program.commands.at(parser - parsers.begin());
  Request request;
  const std::string config = collect(**parser, model_options(program.models), request);
  complete_request(program, command, config, request);
  return command.perform(request);
}

}  // namespace codonbayes
