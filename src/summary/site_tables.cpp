#include "site_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "estimate.hpp"

namespace codonbayes {
namespace {

/// The columns that one variable gives a table.
class SiteColumns {
 public:
  SiteColumns(const Schema& schema, const std::vector<Variable>& list, std::size_t place,
              std::span<const Values* const> samples, Cells cells)
      : variable_(list[place]), place_(place), samples_(samples), cells_(cells) {
    if (!variable_.indexed_by.empty()) {
      index_place_ = std::ranges::find(list, variable_.indexed_by, &Variable::name) - list.begin();
    }
    sites_ = &schema.dimension(list.at(index_place_.value_or(place)).dimensions.at(0));
    if (variable_.dimensions.size() > 1) elements_ = schema.dimension(variable_.dimensions[1]).labels;
  }

  [[nodiscard]] const Dimension& sites() const { return *sites_; }

  [[nodiscard]] std::string headings() const {
    if (elements_.empty()) return headings_of(variable_.column.empty() ? variable_.name : variable_.column, cells_);
    std::string text;
    for (const auto& element : elements_) text += '\t' + tsv_cell(element);
    return text;
  }

  [[nodiscard]] std::string cells(std::size_t site) const {
    if (cells_ == Cells::kExact) return fmt::format("\t{}", fmt::join(row(*samples_.front(), site), "\t"));
    return elements_.empty() ? interval(site) : means(site);
  }

 private:
  [[nodiscard]] std::span<const double> row(const Values& sample, std::size_t site) const {
    const std::size_t width = std::max<std::size_t>(1, elements_.size());
    const double number = index_place_ ? sample[*index_place_].at(site) : static_cast<double>(site);
    const std::size_t rows = sample[place_].size() / width;
    if (!(number >= 0 && number < static_cast<double>(rows))) {
      throw std::runtime_error(fmt::format("the run is damaged: {} has no row for site {}", variable_.name, site + 1));
    }
    return std::span(sample[place_]).subspan(static_cast<std::size_t>(number) * width, width);
  }

  [[nodiscard]] std::string interval(std::size_t site) const {
    std::vector<double> draws(samples_.size());
    std::ranges::transform(samples_, draws.begin(), [&](const Values* sample) { return row(*sample, site).front(); });
    return interval_cells(estimate_from(std::move(draws)));
  }

  [[nodiscard]] std::string means(std::size_t site) const {
    std::vector<double> sums(elements_.size());
    for (const Values* sample : samples_) std::ranges::transform(sums, row(*sample, site), sums.begin(), std::plus());
    std::string text;
    for (const double sum : sums) text += '\t' + rounded(sum / static_cast<double>(samples_.size()));
    return text;
  }

  const Variable& variable_;
  std::size_t place_;
  std::span<const Values* const> samples_;
  Cells cells_;
  std::optional<std::size_t> index_place_;
  const Dimension* sites_;
  std::vector<std::string> elements_;  ///< None for a scalar.
};

std::string table_of(const std::vector<SiteColumns>& variables) {
  const Dimension& sites = variables.front().sites();
  std::vector<std::string> rows(sites.labels.size());
  parallel_for(rows.size(), [&](std::size_t site) {
    rows[site] = tsv_cell(sites.labels[site]);
    for (const auto& variable : variables) rows[site] += variable.cells(site);
  });
  std::string headings = sites.name;
  for (const auto& variable : variables) headings += variable.headings();
  return fmt::format("{}\n{}\n", headings, fmt::join(rows, "\n"));
}

}  // namespace

Files site_tables(const Schema& schema, std::span<const Values* const> states, Cells cells) {
  std::map<std::string, std::vector<SiteColumns>> tables;
  const auto add = [&](const std::vector<Variable>& list, std::span<const Values* const> samples) {
    for (std::size_t place = 0; place < list.size(); ++place) {
      if (!list[place].table.empty()) tables[list[place].table].emplace_back(schema, list, place, samples, cells);
    }
  };
  const Values* const constants = &schema.constant_values;
  add(schema.state, states);
  add(schema.constant, {&constants, 1});

  Files files;
  for (const auto& [name, variables] : tables) files[name + ".tsv"] = table_of(variables);
  return files;
}

}  // namespace codonbayes
