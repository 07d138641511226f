#include "reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "dated_files.hpp"
#include "replicate_files.hpp"
#include "site_files.hpp"
#include "trace_file.hpp"

namespace codonbayes::bayescode {
namespace {

/// Texts by the endings of their files' names.
using Texts = std::map<std::string, std::string>;

/// As in BayesCode: after the burn-in, the last of every `every` points.
Points choose_points(const Choices& flags, const std::string& name, std::size_t saved) {
  const long asked = flags.get<long>("until").value_or(-1);
  const std::size_t until = asked < 0 ? saved : std::min<std::size_t>(asked, saved);
  const auto burnin = static_cast<std::size_t>(flags.get<long>("burnin").value_or(0));
  const auto every = static_cast<std::size_t>(flags.get<long>("every").value_or(1));
  Points points;
  for (std::size_t count = burnin + every; count <= until; count += every) points.push_back(count - 1);
  if (points.empty()) {
    throw InputError({name + ".chain"},
                     fmt::format("the chain has {} points, and --burnin {} --every {} --until {} leaves none to read",
                                 saved, burnin, every, asked),
                     "lower --burnin, or let the chain go on");
  }
  if (asked > static_cast<long>(saved))
    print_notices({fmt::format("{} has only {} of the {} points that --until asks for.", name, saved, asked)});
  return points;
}

/// A number that also goes into a file's name, as it was written.
struct WrittenNumber {
  WrittenNumber(const Choices& flags, const std::string& flag, const char* otherwise, double most)
      : text(flags.get<std::string>(flag).value_or(otherwise)),
        value(std::get<double>(checked_value({flag, Kind::kReal, "", 0, most}, {text, {"--" + flag}}))) {}

  std::string text;
  double value;
};

std::string compare_with_flat_chain(const Call& call, const Chain& chain, const std::string& name, const Points& own) {
  const Run run = load_chain(name, "mutselomega");
  const Chain flat(run);
  if (!flat.is_flat()) {
    throw InputError({"--chain_omega"}, fmt::format("the chain {} was not run with --flatfitness", name),
                     "give that chain here, and end the command with the one that has profiles");
  }
  const auto taxa = [](const Chain& one) {
    std::vector<std::string> names = one.analysis().data.alignment.taxa;
    std::ranges::sort(names);
    return names;
  };
  if (flat.sites() != chain.sites() || taxa(flat) != taxa(chain)) {
    throw InputError({"--chain_omega"}, fmt::format("{} and {} differ in their taxa or sites", name, call.chain),
                     "run both on one alignment");
  }
  if (own.back() < run.draws) return adaptation_table(chain, flat, own);
  print_notices(
      {fmt::format("{} has only {} points, so the later ones of {} are not used.", name, run.draws, call.chain)});
  return adaptation_table(chain, flat, choose_points(call.flags, name, run.draws));
}

Texts single_files(const Call& call, const Chain& chain, const Points& points) {
  const Choices& flags = call.flags;
  if (flags.flag("omega") && flags.flag("omega_0")) {
    throw InputError({"--omega"}, "its table and that of --omega_0 would have the same file name",
                     "ask for each in a command of its own, and name its file with --output");
  }
  Texts texts;
  if (flags.flag("trace")) texts[".trace.tsv"] = trace_text(chain, points, /*with_header=*/true);
  if (flags.flag("ss")) texts[".siteprofiles"] = profiles_table(chain, points);
  if (flags.flag("nuc")) texts[".nucmatrix.tsv"] = mutation_table(chain, points);
  if (flags.flag("cov")) texts[".cov"] = covariance_text(chain, points);
  if (const auto other = flags.get<std::string>("chain_omega"))
    texts[".omegaA.tsv"] = compare_with_flat_chain(call, chain, *other, points);
  if (flags.has("omega_threshold")) {
    const WrittenNumber threshold(flags, "omega_threshold", "", 1e6);
    texts[".omegappgt" + threshold.text + ".tsv"] = threshold_table(chain, points, threshold.value, threshold.text);
  }
  // BayesCode's manual asks for omega with the interval alone.
  const bool interval_alone = flags.has("confidence_interval") && texts.empty() && !flags.flag("ppred");
  if (flags.flag("omega_0") || flags.flag("omega") || interval_alone) {
    const WrittenNumber tail(flags, "confidence_interval", "0.025", 1);
    texts[".ci" + tail.text + ".tsv"] = interval_table(chain, points, flags.flag("omega_0"), tail.value);
  }
  return texts;
}

void refuse_bad_output(const Call& call, const std::string& output, std::size_t results) {
  if (results > 1)
    throw InputError({"--output"}, "several results cannot go to one file", "ask for one at a time, or leave this out");
  for (const std::string& chain : {call.chain, call.flags.get<std::string>("chain_omega").value_or(call.chain)}) {
    std::error_code absent;
    if (std::filesystem::equivalent(output, chain + ".chain", absent))
      throw InputError({"--output"}, "this would overwrite the chain", "name another file");
  }
}

}  // namespace

int read_chain(const Call& call) {
  const Run run = load_chain(call.chain, std::string_view(call.program).substr(std::string_view("read").size()));
  const Chain chain(run);
  const Points points = choose_points(call.flags, call.chain, run.draws);
  const std::optional<std::string> output = call.flags.get<std::string>("output");

  Texts files;
  const Texts texts = single_files(call, chain, points);
  if (output) refuse_bad_output(call, *output, texts.size());
  for (const auto& [ending, text] : texts) files[output.value_or(call.chain + ending)] = text;
  if (call.flags.flag("newick")) {
    for (const auto& [tag, text] : annotated_trees(chain, points))
      files[fmt::format("{}.{}.nhx", output.value_or(call.chain), tag)] = text;
  }

  fmt::print(stderr, "Read {} of the {} points of {}.\n", points.size(), run.draws, call.chain);
  for (const auto& [path, text] : files) {
    write_text(path, text);
    fmt::print(stderr, "Wrote {}\n", path);
  }
  if (call.flags.flag("ppred")) {
    write_replicates(chain, points, call.chain);
  } else if (files.empty()) {
    fmt::print("{}", trace_means(chain, points));
  }
  return 0;
}

}  // namespace codonbayes::bayescode
