#include "pairwise_command.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "codonbayes/data/text.hpp"
#include "codonbayes/input/load_parts.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/phylo/pairwise.hpp"
#include "options/complete_sites_option.hpp"
#include "options/request.hpp"
#include "result_file.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kMostSequencesInPairs = 20'000;

template <typename Choice>
Choice pairwise_choice(std::span<const std::string_view> names, std::string word, const Location& where) {
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw InputError(where, fmt::format("there is no choice '{}'", word),
                   fmt::format("choose from {}", fmt::join(names, ", ")));
}

PairwiseOptions pairwise_options(const Choices& choices) {
  PairwiseOptions options{
      {}, PairFrequencies::kF3x4, choices.get<double>("fix-kappa"), choices.get<double>("fix-omega")};
  const std::string all = fmt::format("{}", fmt::join(kPairMethodNames, ","));
  for (const std::string& name : split_at_commas(choices.get<std::string>("methods").value_or(all))) {
    const auto method = pairwise_choice<PairMethod>(
        kPairMethodNames, name, choices.has("methods") ? choices.options.at("methods").where : Location());
    if (std::ranges::count(options.methods, method) == 0) options.methods.push_back(method);
  }
  if (const auto name = choices.get<std::string>("frequencies")) {
    options.frequencies =
        pairwise_choice<PairFrequencies>(kPairFrequencyNames, *name, choices.options.at("frequencies").where);
  }
  for (const char* name : {"frequencies", "fix-kappa", "fix-omega"}) {
    if (!choices.has(name) || std::ranges::count(options.methods, PairMethod::kLikelihood) > 0) continue;
    throw InputError(choices.options.at(name).where, fmt::format("only the method ml uses {}", name),
                     "leave it out, or add ml to --methods");
  }
  return options;
}

/// std::to_chars, since formatting takes most of the time of the counting methods.
void append_pair_cell(std::string& row, double value, std::chars_format format = std::chars_format::general,
                      int precision = 6) {
  std::array<char, 48> text;
  row += '\t';
  if (std::isfinite(value)) {
    row.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value + 0.0, format, precision).ptr);
  } else {
    row += "NA";
  }
}

void append_pair_row(std::string& rows, std::string_view names, PairMethod method, const PairEstimate& one) {
  rows.append(names).append(kPairMethodNames[static_cast<int>(method)]);
  for (const double value : {one.dn, one.ds, one.omega, one.length, one.kappa}) append_pair_cell(rows, value);
  append_pair_cell(rows, one.log_likelihood, std::chars_format::fixed, 4);
  for (const double value : {one.dn_error, one.ds_error, one.nonsynonymous_sites, one.synonymous_sites})
    append_pair_cell(rows, value);
  fmt::format_to(std::back_inserter(rows), FMT_COMPILE("\t{}\t{}\n"), one.codons,
                 kPairStatusNames[static_cast<int>(one.status)]);
}

/// Returns how many rows are saturated.
std::size_t write_pairs(const Dataset& data, const PairwiseOptions& options, ResultFile& file) {
  constexpr std::size_t kPairsInMemory = 4096;
  constexpr int kPairsInTask = 16;
  std::vector<std::string> names;
  for (const std::string& taxon : data.alignment.taxa) names.push_back(tsv_cell(taxon) + '\t');
  file.append("sequence1\tsequence2\tmethod\tdN\tdS\tomega\tt\tkappa\tlnL\tdN_se\tdS_se\tN\tS\tcodons\tstatus\n");

  const PairwiseDistances distances(data.alignment, data.code, options);
  std::size_t saturated = 0;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t last = 1; last < names.size(); ++last) {
    for (std::size_t first = 0; first < last; ++first) pairs.emplace_back(first, last);
    if (pairs.size() < kPairsInMemory && last + 1 < names.size()) continue;
    std::vector<std::pair<std::string, std::size_t>> pieces(pairs.size() / kPairsInTask + 1);
    parallel_ranges(static_cast<int>(pairs.size()), kPairsInTask, [&](int begin, int end) {
      auto& [rows, count] = pieces[begin / kPairsInTask];
      for (const auto& [first, second] : std::span(pairs).subspan(begin, end - begin)) {
        const std::vector<PairEstimate> estimates = distances.between(first, second);
        const std::string both = names[first] + names[second];
        for (std::size_t place = 0; place < estimates.size(); ++place)
          append_pair_row(rows, both, options.methods[place], estimates[place]);
        count += std::ranges::count(estimates, PairStatus::kSaturated, &PairEstimate::status);
      }
    });
    for (const auto& [rows, count] : pieces) {
      file.append(rows);
      saturated += count;
    }
    pairs.clear();
  }
  file.finish();
  return saturated;
}

}  // namespace

std::vector<OptionSpec> with_pairwise_options(std::vector<OptionSpec> first) {
  first.insert(first.end(), {complete_sites_option(),
                             {.name = "methods",
                              .kind = Kind::kWord,
                              .help = fmt::format("Any of {} [all]", fmt::join(kPairMethodNames, ", ")),
                              .placeholder = "NAME[,NAME]"},
                             {"frequencies", Kind::kWord, "For ml: equal, f1x4, f3x4 or f61, from each pair [f3x4]"},
                             {"fix-kappa", Kind::kReal, "For ml: hold kappa at this value", 1e-4, 999},
                             {"fix-omega", Kind::kReal, "For ml: hold omega at this value", 1e-4, 999}});
  return first;
}

int perform_pairwise(Request& request) {
  const PairwiseOptions options = pairwise_options(request.choices);
  InputFiles files = input_files(request);
  files.alignment = request.arguments.at(0);
  files.alphabet = Alphabet::kCodon;
  Dataset data = load_alignment_alone(files, request.notices);
  const std::size_t taxa = data.alignment.taxa.size();
  if (taxa > kMostSequencesInPairs) {
    throw InputError({files.alignment},
                     fmt::format("{} sequences are more than the {} of pairwise", taxa, kMostSequencesInPairs),
                     "compare them in smaller groups");
  }
  keep_complete_sites(request, data.alignment);
  print_notices(request);

  const std::string output = request.choices.get<std::string>("output").value();
  ResultFile file(output, request.choices.flag("force"));
  std::size_t saturated = 0;
  with_threads(threads_of(request), [&] { saturated = write_pairs(data, options, file); });
  if (request.choices.flag("quiet")) return 0;
  const std::size_t rows = taxa * (taxa - 1) / 2 * options.methods.size();
  if (saturated > 0)
    fmt::print(stderr, "notice: Saturated estimates are NA, in {} of the {} rows; see the column status.\n", saturated,
               rows);
  if (output != "-") fmt::print(stderr, "Wrote the pairs of {} sequences to {}\n", taxa, output);
  return 0;
}

}  // namespace codonbayes
