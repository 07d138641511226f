#include "codonbayes/input/control_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/input/nearest_name.hpp"
#include "codonbayes/input/text_file.hpp"
#include "tree_parser.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

std::vector<std::string> control_words(std::string_view text) {
  std::vector<std::string> words;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) words.emplace_back(word);
  return words;
}

/// PAML compares eight letters.
const std::string* control_name(std::string_view written, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return to_lower(name.substr(0, 8)) == to_lower(written.substr(0, 8)); });
  return found == names.end() ? nullptr : &*found;
}

/// In the name of a file, only the start of a word can start a comment.
std::string_view without_control_comment(std::string_view value, bool is_path) {
  std::size_t end = value.find_first_of("*#");
  while (is_path && end != std::string_view::npos && end > 0 && !is_space(value[end - 1]))
    end = value.find_first_of("*#", end + 1);
  return trim(value.substr(0, end));
}

}  // namespace

std::string ControlSetting::shown() const { return codonbayes::shown(text); }

ControlFile read_control_file(const std::filesystem::path& path) {
  const std::vector<std::string> names = control_words(
      "seqfile outfile treefile aaRatefile seqtype noisy verbose ndata cleandata runmode method clock TipDate getSE "
      "RateAncestor CodonFreq estFreq model hkyREV aaDist NSsites NShmm icode Mgene fix_kappa kappa fix_omega omega "
      "fix_alpha alpha Malpha ncatG fix_rho rho bootstrap Small_Diff fix_blength fix_rgene nhomo nparK weighting "
      "commonkappa commonf3x4");
  const std::vector<std::string> of_mcmctree = control_words("usedata RootAge BDparas rgene_gamma mcmcfile nsample");
  Source source(path.string(), read_text_file(path));
  ControlFile file;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    const auto is_alphanumeric = [](char c) { return is_digit(c) || to_lower(c) != to_upper(c); };
    if (std::ranges::none_of(line.substr(0, line.find_first_of("*#")), is_alphanumeric)) continue;
    const std::size_t equals = line.find_first_of("=*#");
    if (equals == std::string_view::npos || line[equals] != '=') {
      source.fault(line, shown(line) + " is not a setting", "write NAME = VALUE, or start a comment with *");
      continue;
    }
    const std::string_view written = trim(line.substr(0, equals));
    if (control_name(written, of_mcmctree) != nullptr) {
      throw InputError(source.locate(line), shown(written) + " is a setting of mcmctree, whose files cannot be run",
                       "date the tree with 'codonbayes run --clock'; docs/from-paml.md maps the settings");
    }
    const std::string* const name = control_name(written, names);
    if (name == nullptr) {
      const std::string* const nearest = source.is_full() ? nullptr : nearest_name(written, names, /*max_edits=*/2);
      source.fault(line, shown(written) + " is not a setting of codeml, baseml or yn00",
                   nearest != nullptr ? fmt::format("did you mean {}?", *nearest) : "remove the line");
      continue;
    }
    const bool is_path = name->ends_with("file");
    std::string_view value = without_control_comment(line.substr(equals + 1), is_path);
    ControlSetting& setting = file[*name] = {std::string(value), {}, source.locate(line)};
    if (is_path) continue;
    std::string_view word = take_word(value);
    for (; std::isfinite(parse_real(word).value_or(NAN)); word = take_word(value))
      setting.numbers.push_back(*parse_real(word));
    if (setting.numbers.empty() || (*name == "NSsites" && !word.empty())) {
      source.fault(line, fmt::format("{} cannot be {}", *name, setting.shown()),
                   "give a number, with a point for decimals, and put spaces between several");
    }
  }
  if (source.fault_count() == 0 && !file.contains("seqfile"))
    source.fault({}, "there is no seqfile", "name the alignment in a line such as seqfile = gene.phy");
  source.throw_faults();
  return file;
}

std::vector<int> highest_marks(const std::filesystem::path& trees) {
  std::vector<WrittenTree> all;
  try {
    Source source(trees.string(), read_text_file(trees));
    WrittenTree first = parse_tree_file(source, {}, &all);
    all.insert(all.begin(), std::move(first));
  } catch (const InputError&) {
    return {};
  }
  std::vector<int> marks;
  for (const WrittenTree& written : all) marks.push_back(std::ranges::max(written.tree.nodes, {}, &Node::mark).mark);
  return marks;
}

}  // namespace codonbayes
