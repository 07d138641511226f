#include "site_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codonbayes/core/site_variable.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/summary/discoveries.hpp"

namespace codonbayes {
namespace {

/// The columns that one variable gives a table.
struct SiteColumns {
  SiteVariable variable;
  std::span<const Values* const> samples;
  Cells kind;

  [[nodiscard]] bool is_probability() const { return variable.variable().monitor == Monitor::kProbability; }
  [[nodiscard]] bool has_interval() const {
    return kind == Cells::kEstimates && variable.elements().empty() && !is_probability();
  }

  [[nodiscard]] std::string headings() const {
    if (has_interval()) return headings_of(variable.column(), kind);
    if (variable.elements().empty()) return '\t' + tsv_cell(variable.column());
    std::string text;
    for (const auto& element : variable.elements()) text += '\t' + tsv_cell(element);
    return text;
  }

  [[nodiscard]] std::string cells(std::size_t site) const {
    if (kind == Cells::kExact) return fmt::format("\t{}", fmt::join(variable.row(*samples.front(), site), "\t"));
    if (has_interval()) return interval_cells(estimate_from(variable.values(samples, site)));
    std::string text;
    for (const double mean : means(site)) text += '\t' + rounded(mean);
    return text;
  }

  [[nodiscard]] std::vector<double> means(std::size_t site) const {
    std::vector<double> sums(std::max<std::size_t>(1, variable.elements().size()));
    for (const Values* sample : samples) {
      std::ranges::transform(sums, variable.row(*sample, site), sums.begin(), std::plus());
    }
    for (double& sum : sums) sum /= static_cast<double>(samples.size());
    return sums;
  }
};

std::vector<std::string> rows_of(const std::vector<SiteColumns>& table, const Reference& reference) {
  std::string headings;
  for (const auto& columns : table) headings += columns.headings();
  // A table of vectors is read back as input, so its layout is fixed.
  const SiteVariable& first = table.front().variable;
  return site_rows(first.sites(), first.elements().empty() ? reference : Reference(), headings, [&](std::size_t site) {
    std::string text;
    for (const auto& columns : table) text += columns.cells(site);
    return text;
  });
}

/// Those of a table's rows that one of its probabilities picks.
void list_discoveries(const SiteColumns& probability, const std::vector<std::string>& rows, double rate,
                      SiteTables& tables) {
  std::vector<double> means(rows.size() - 1);
  parallel_for(means.size(), [&](std::size_t site) { means[site] = probability.means(site).front(); });
  const std::vector<Discovery> list = discoveries(means, rate);
  const std::string& column = probability.variable.column();
  const std::string file = column.substr(column.starts_with("p_") ? 2 : 0) + "_sites.tsv";
  tables.files[file] = discovery_table(list, rows);
  tables.findings += discoveries_in_words(list, rate, file, column, means);
}

}  // namespace

SiteTables site_tables(const Schema& schema, std::span<const Values* const> states, Cells cells,
                       const SummaryOptions& options) {
  std::map<std::string, std::vector<SiteColumns>> by_name;
  const auto add = [&](const std::vector<Variable>& list, std::span<const Values* const> samples) {
    for (std::size_t place = 0; place < list.size(); ++place) {
      if (!list[place].table.empty()) by_name[list[place].table].push_back({{schema, list, place}, samples, cells});
    }
  };
  const Values* const constants = &schema.constant_values;
  add(schema.state, states);
  add(schema.constant, {&constants, 1});

  SiteTables tables;
  for (const auto& [name, table] : by_name) {
    const std::vector<std::string> rows = rows_of(table, options.reference);
    tables.files[name + ".tsv"] = table_of(rows);
    for (const SiteColumns& columns : table) {
      if (cells == Cells::kEstimates && columns.is_probability()) list_discoveries(columns, rows, options.fdr, tables);
    }
  }
  return tables;
}

std::vector<std::string> site_rows(const Dimension& sites, const Reference& reference, const std::string& headings,
                                   const std::function<std::string(std::size_t)>& cells) {
  std::vector<std::string> rows(1 + sites.labels.size());
  rows.front() = fmt::format("{}{}{}", sites.name, reference.empty() ? "" : kReferenceHeadings, headings);
  parallel_for(sites.labels.size(), [&](std::size_t site) {
    rows[site + 1] =
        tsv_cell(sites.labels[site]) + (reference.empty() ? "" : reference_cells(reference.at(site))) + cells(site);
  });
  return rows;
}

std::string table_of(std::span<const std::string> rows) { return fmt::format("{}\n", fmt::join(rows, "\n")); }

}  // namespace codonbayes
