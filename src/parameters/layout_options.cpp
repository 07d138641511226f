#include "codonbayes/parameters/layout_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

std::vector<Option> layout_options() {
  return {{"clock", std::string(),
           "for a fit none, global, or local, with a rate for each class of marked branches; to date nucleotides or "
           "amino acids by a run, global, independent or autocorrelated"},
          {"separate", std::string(),
           "what each partition has for itself: none, all, or some of rates, frequencies, exchangeabilities, gamma, "
           "omega and lengths; unless told otherwise a fit separates the rates, and a run all"}};
}

bool needs_layout(const Dataset& data, const Settings& settings) {
  const auto is_given = [&](const Option& option) {
    const auto found = settings.find(option.name);
    return found != settings.end() && found->second != option.default_value &&
           std::get<std::string>(found->second) != "none";
  };
  return !data.partitions.empty() || std::ranges::any_of(layout_options(), is_given);
}

Separation::Separation(const Settings& settings, std::string_view usual) {
  const auto given = settings.find("separate");
  std::string list = given == settings.end() ? "" : std::get<std::string>(given->second);
  if (list.empty()) list = usual;
  const std::map<std::string, std::vector<bool*>> meanings{
      {"none", {}},
      {"all", {&rates, &frequencies, &exchangeabilities, &gamma, &omega}},
      {"rates", {&rates}},
      {"frequencies", {&frequencies}},
      {"exchangeabilities", {&exchangeabilities}},
      {"kappa", {&exchangeabilities}},
      {"gamma", {&gamma}},
      {"alpha", {&gamma}},
      {"omega", {&omega}},
      {"lengths", {&lengths}}};
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  for (std::string word; words >> word;) {
    if (!meanings.contains(word)) {
      throw InputError({"--separate"}, fmt::format("partitions cannot have separate '{}'", word),
                       "give none, all, or some of rates, frequencies, exchangeabilities, gamma, omega and lengths");
    }
    for (bool* flag : meanings.at(word)) *flag = true;
  }
}

std::string chosen_word(const Settings& settings, const std::string& option, const std::vector<std::string>& known) {
  const auto& word = std::get<std::string>(settings.at(option));
  if (std::ranges::count(known, word) > 0) return word;
  throw InputError({"--" + option}, fmt::format("{} cannot be '{}'", option, word),
                   fmt::format("choose one of {}", fmt::join(known, ", ")));
}

}  // namespace codonbayes
