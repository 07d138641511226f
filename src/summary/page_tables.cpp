#include "codonbayes/summary/page_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "codonbayes/data/text.hpp"
#include "codonbayes/input/newick.hpp"
#include "codonbayes/process/mutation.hpp"
#include "parameters.hpp"
#include "residues.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kMostFailingTraced = 4;
constexpr std::size_t kMostTraced = 48;
constexpr std::size_t kMostPointsOfATrace = 2000;  // Of all chains together.
constexpr std::size_t kRankBins = 20;

struct Traced {
  std::string name;
  ChainDraws draws;
};

/// The worst first, and then the scalars.
std::vector<Traced> choose_traces(const Posterior& posterior, const Verdict& verdict) {
  std::vector<std::string> worst;
  worst.reserve(verdict.stuck.size() + kMostFailingTraced);
  for (const StuckChain& stuck : verdict.stuck) worst.push_back(stuck.quantity);
  for (std::size_t place = 0; place < std::min(verdict.failing.size(), kMostFailingTraced); ++place)
    worst.push_back(verdict.failing[place].name);

  std::multimap<std::size_t, Parameter> chosen;
  for (const Parameter& parameter : list_parameters(posterior.schema)) {
    if (parameter.in_state) continue;
    const Variable& variable = posterior.schema.draw[parameter.variable];
    if (variable.monitor == Monitor::kNone || posterior.schema.is_mirror(variable, parameter.element)) continue;
    const bool headline = variable.monitor == Monitor::kHeadline;
    if (const auto place = std::ranges::find(worst, parameter.name); place != worst.end()) {
      chosen.emplace(place - worst.begin(), parameter);
    } else if (variable.dimensions.empty()) {
      chosen.emplace(worst.size() + (headline ? 0 : 1), parameter);
    } else if (headline) {
      chosen.emplace(worst.size() + 2, parameter);
    }
  }
  std::vector<Traced> traced;
  for (const auto& [order, parameter] : chosen) {
    if (traced.size() == kMostTraced) break;
    ChainDraws draws = draws_of(posterior, parameter);
    if (estimate_from(concatenated(draws)).sd > 0) traced.push_back({parameter.name, std::move(draws)});
  }
  return traced;
}

std::string trace_table(const Posterior& posterior, const std::vector<Traced>& traced) {
  const std::size_t points = std::max(kMinimumDraws, kMostPointsOfATrace / posterior.chains.size());
  const std::size_t step = (std::ranges::max(posterior.draws) + points - 1) / points;
  std::string table = "chain\tdraw";
  for (const Traced& one : traced) table += '\t' + tsv_cell(one.name);
  for (std::size_t chain = 0; chain < posterior.chains.size(); ++chain) {
    for (std::size_t draw = 0; draw < posterior.draws[chain]; draw += step) {
      table += fmt::format("\n{}\t{}", chain + 1, draw + 1);
      for (const Traced& one : traced) table += '\t' + rounded(one.draws[chain][draw]);
    }
  }
  return table + '\n';
}

/// For each chain, the share of its draws in each bin of the ranks among all. Tied draws share their ranks evenly.
std::string rank_rows(const Traced& traced) {
  std::vector<double> all = concatenated(traced.draws);
  std::ranges::sort(all);
  const auto in_bins = [&](auto place) {
    return static_cast<double>(kRankBins * (place - all.begin())) / static_cast<double>(all.size());
  };
  std::string rows;
  for (std::size_t chain = 0; chain < traced.draws.size(); ++chain) {
    std::array<double, kRankBins> shares{};
    for (const double draw : traced.draws[chain]) {
      const auto [first, last] = std::equal_range(all.begin(), all.end(), draw);
      const double from = in_bins(first);
      const double to = in_bins(last);
      const double weight = 1 / ((to - from) * static_cast<double>(traced.draws[chain].size()));
      for (auto bin = static_cast<int>(from); bin < to; ++bin)
        shares.at(bin) += weight * (std::fmin(to, bin + 1) - std::fmax(from, bin));
    }
    rows += fmt::format("{}\t{}\t{:.4f}\n", tsv_cell(traced.name), chain + 1, fmt::join(shares, "\t"));
  }
  return rows;
}

/// The GC content of the unambiguous codons: of all sequences together, and the lowest and highest of any one.
std::string observed_gc(const Alignment& alignment, std::string_view name, int first_position, int last_position) {
  double all_gc = 0;
  double all_count = 0;
  double lowest = NAN;
  double highest = NAN;
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    double gc = 0;
    double count = 0;
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      const Symbol codon = alignment.at(taxon, site);
      if (codon >= kMissing) continue;
      for (int position = first_position; position <= last_position; ++position) {
        const char letter = kNucleotideLetters[(codon >> (2 * (3 - position))) & 3];
        gc += letter == 'C' || letter == 'G' ? 1 : 0;
        ++count;
      }
    }
    all_gc += gc;
    all_count += count;
    lowest = std::fmin(lowest, gc / count);
    highest = std::fmax(highest, gc / count);
  }
  return fmt::format("{}\t{}\t{}\t{}\n", name, rounded(all_gc / all_count), rounded(lowest), rounded(highest));
}

/// Each site's commonest amino acid, and its share of the unambiguous codons.
std::string residue_table(const Dataset& data) {
  std::string table = "site\tresidue\tshare\n";
  for (std::size_t site = 0; site < data.alignment.sites; ++site) {
    const std::array counts = amino_acid_counts(data, site);
    const std::size_t most = std::ranges::max_element(counts) - counts.begin();
    table += fmt::format("{}\t{}\t{:.3f}\n", site + 1, counts[most] > 0 ? kAminoAcidLetters[most] : '?',
                         counts[most] / std::max(1.0, std::reduce(counts.begin(), counts.end())));
  }
  return table;
}

/// Where a run keeps the ten numbers of a `Gtr`, under any family's names. One that it lacks is 1.
struct GtrPlaces {
  explicit GtrPlaces(const Schema& schema) {
    std::map<std::string, Parameter> named;
    for (const Parameter& parameter : list_parameters(schema)) named.emplace(parameter.name, parameter);
    const auto first_of = [&](std::initializer_list<std::string> names) -> std::optional<Parameter> {
      const auto* const found =
          std::ranges::find_if(names, [&](const std::string& name) { return named.contains(name); });
      return found == names.end() ? std::nullopt : std::optional(named.at(*found));
    };
    for (const char base : kNucleotideLetters)
      frequencies.push_back(
          first_of({fmt::format("nucleotide_frequencies[{}]", base), fmt::format("mutation_{}", base)}));
    for (const auto& [first, second] : Gtr::kPairs) {
      const std::string pair{kNucleotideLetters[first], kNucleotideLetters[second]};
      exchangeabilities.push_back(
          first_of({"exchangeabilities[" + pair + ']', "rate_" + pair, second == first + 2 ? "kappa" : ""}));
    }
  }

  [[nodiscard]] Gtr at(const Schema& schema, const Values& draws, std::size_t draw) const {
    const auto value = [&](const std::optional<Parameter>& one) {
      return one ? draws[one->variable][draw * schema.size_of(schema.draw[one->variable]) + one->element] : 1;
    };
    Gtr gtr{{0.25, 0.25, 0.25, 0.25}, {}};
    if (frequencies.front()) std::ranges::transform(frequencies, gtr.frequencies.begin(), value);
    std::ranges::transform(exchangeabilities, gtr.exchangeabilities.begin(), value);
    return gtr;
  }

  std::vector<std::optional<Parameter>> frequencies;
  std::vector<std::optional<Parameter>> exchangeabilities;
};

/// The rates and the equilibrium are computed for each draw. A model that counts its frequencies has no equilibrium of
/// mutation alone, and its rates are given at equal frequencies.
Files mutation_tables(const Posterior& posterior, const Alignment& alignment) {
  const GtrPlaces places(posterior.schema);
  if (alignment.alphabet != Alphabet::kCodon || !(places.exchangeabilities[0] || places.exchangeabilities[1]))
    return {};

  std::array<std::vector<double>, std::tuple_size_v<NucleotideMatrix>> rates;
  std::vector<double> gc;
  for (std::size_t chain = 0; chain < posterior.chains.size(); ++chain) {
    const Values& draws = posterior.chains[chain].draws;
    for (std::size_t draw = 0; draw < posterior.draws[chain]; ++draw) {
      const Gtr gtr = places.at(posterior.schema, draws, draw);
      const NucleotideMatrix matrix = gtr.rates();
      for (std::size_t cell = 0; cell < matrix.size(); ++cell) rates[cell].push_back(matrix[cell]);
      gc.push_back(gtr.frequencies[kNucleotideLetters.find('C')] + gtr.frequencies[kNucleotideLetters.find('G')]);
    }
  }
  std::string table = "from\tto" + headings_of("rate", Cells::kEstimates) + '\n';
  for (std::size_t cell = 0; cell < rates.size(); ++cell) {
    const char from = kNucleotideLetters[cell / kNucleotides];
    const char to = kNucleotideLetters[cell % kNucleotides];
    if (from != to) table += fmt::format("{}\t{}{}\n", from, to, interval_cells(estimate_from(std::move(rates[cell]))));
  }
  const std::string equilibrium =
      places.frequencies.front() ? "equilibrium" + interval_cells(estimate_from(std::move(gc))) + '\n' : "";
  return {{"mutation.tsv", table},
          {"gc.tsv", "of\tgc\tlow\thigh\n" + equilibrium + observed_gc(alignment, "all positions", 1, 3) +
                         observed_gc(alignment, "first positions", 1, 1) +
                         observed_gc(alignment, "second positions", 2, 2) +
                         observed_gc(alignment, "third positions", 3, 3)}};
}

}  // namespace

Files chain_tables(const Posterior& posterior, const Verdict& verdict) {
  const std::vector<Traced> traced = choose_traces(posterior, verdict);
  std::string ranks = "quantity\tchain";
  for (std::size_t bin = 1; bin <= kRankBins; ++bin) ranks += fmt::format("\t{}", bin);
  ranks += '\n';
  for (const Traced& one : traced) ranks += rank_rows(one);
  Files files{{"traces.tsv", trace_table(posterior, traced)}, {"ranks.tsv", ranks}};

  const std::vector<double>& r_hat = verdict.profiles.r_hat;
  if (r_hat.empty()) return files;
  std::string& agreement = files["agreement.tsv"] = "site\tprofile_r_hat\n";
  for (std::size_t site = 0; site < r_hat.size(); ++site)
    agreement += fmt::format("{}\t{}\n", site + 1, rounded(r_hat[site]));
  return files;
}

Files model_tables(const Posterior& posterior, const Dataset& data) {
  Files files = mutation_tables(posterior, data.alignment);
  if (data.alignment.alphabet == Alphabet::kCodon) files["residues.tsv"] = residue_table(data);
  if (!posterior.schema.tree.empty()) files["tree.tsv"] = topology_table(parse_newick(posterior.schema.tree));
  std::string& table = files["variables.tsv"] = "name\tdescription\tunit\theadline\n";
  for (const Variable& variable : posterior.schema.draw) {
    table += fmt::format("{}\t{}\t{}\t{:d}\n", tsv_cell(variable.name), tsv_cell(variable.description),
                         tsv_cell(variable.unit), variable.monitor == Monitor::kHeadline);
  }
  return files;
}

std::string topology_table(const Tree& tree) {
  std::string table = "node\tparent\tlength\tmark\n";
  for (const Node& node : tree.nodes) {
    table += fmt::format("{}\t{}\t{}\t{}\n", tsv_cell(node.name), node.parent, rounded(node.length.value_or(NAN)),
                         node.mark);
  }
  return table;
}

}  // namespace codonbayes
