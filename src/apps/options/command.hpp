#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "choices.hpp"
#include "codonbayes/models/model.hpp"

namespace codonbayes {

/// A command's arguments and checked choices, from the command line and the settings file together.
struct Request {
  std::vector<std::string> arguments;
  Choices choices;
  const Model* model = nullptr;  ///< For a command that takes one. Of several, one that reads marks if any does.
  std::vector<const Model*> models = {};  ///< All that were named.
  Notices notices = {};
};

struct Argument {
  std::string name;
  std::string help;
  bool repeats = false;  ///< Only the last can.
  bool required = true;
};

enum class ModelUse {
  kNone,
  kAnalysis,  ///< It takes `--model`, that model's options and inputs, and `--set`.
  kAnyInput,  ///< The same, and also the tables, outgroup and foreground that the model does not use.
  kSeveral,   ///< As `kAnalysis`, for a list of models.
};

struct Command {
  std::string name;  ///< Empty if it is the whole program.
  std::string help;
  std::vector<Argument> arguments;
  std::vector<OptionSpec> options;  ///< Besides the common ones and the model's. One named `output` is required.
  ModelUse model_use;
  std::function<int(Request&)> perform;
  bool only_fits = false;  ///< Its help leaves out the priors, and the models that can only be sampled.
};

struct Program {
  std::string name;
  std::string help;
  std::vector<Command> commands;
  std::span<const Model> models;
  /// What a settings file may hold for the sake of another program.
  std::vector<OptionSpec> other_options = {};
};

/// Those of every command, but for `--config`.
[[nodiscard]] std::vector<OptionSpec> common_options();

/// `--model`, the tables, the options that change the tree, and those of all models.
[[nodiscard]] std::vector<OptionSpec> model_options(std::span<const Model> models);

/// Those of `model_options` that matter to a fit.
[[nodiscard]] std::vector<OptionSpec> fit_options(std::span<const Model> models);

/// Adds the settings file that `config` names, if any, to what the command line gave, and checks all of it. One
/// InputError lists every fault.
void complete_request(const Program& program, const Command& command, const std::string& config, Request& request);

/// Reads the command line, and performs the command or prints help. Returns the exit status.
[[nodiscard]] int run_program(const Program& program, int argc, const char* const* argv);

}  // namespace codonbayes
