#include "control_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "paml_settings.hpp"

namespace codonbayes {
namespace {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,/:@").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && word.front() != '=' && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + '\'';
}

}  // namespace

std::optional<int> run_control_file(const Program& program, std::span<const char* const> words) {
  if (words.size() < 2 || std::string_view(words[1]) != "fit") return std::nullopt;
  std::vector<std::string> files;
  std::vector<std::string> others;
  for (std::size_t at = 2; at < words.size(); ++at) {
    const std::string word = words[at];
    if (word == "--help" || word == "-h") return std::nullopt;
    if (word == "--ctl") {
      files.emplace_back(++at < words.size() ? words[at] : "");
    } else if (word.starts_with("--ctl=")) {
      files.push_back(word.substr(word.find('=') + 1));
    } else {
      others.push_back(word);
    }
  }
  if (files.empty()) return std::nullopt;
  if (files.size() > 1 || files.front().empty())
    throw InputError({"--ctl"}, "it takes one control file", "name it, as in --ctl codeml.ctl");
  const bool dry_run = std::erase(others, "--dry-run") > 0;

  EquivalentCommand command = equivalent_command(files.front());
  const auto is_output = [](const std::string& word) { return word.starts_with("-o") || word.starts_with("--output"); };
  if (std::ranges::none_of(others, is_output)) command.words.insert(command.words.end(), {"-o", command.output});
  command.words.insert(command.words.end(), others.begin(), others.end());

  std::string line = program.name;
  std::vector<const char*> argv{words.front()};
  for (const std::string& word : command.words) {
    line += ' ' + shell_word(word);
    argv.push_back(word.c_str());
  }
  fmt::print("{}\n", line);
  std::fflush(stdout);
  if (std::ranges::count(others, "--quiet") == 0) {
    for (const std::string& notice : command.notices) fmt::print(stderr, "notice: {}\n", notice);
  }
  return dry_run ? 0 : run_program(program, static_cast<int>(argv.size()), argv.data());
}

}  // namespace codonbayes
