#include "trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "estimate.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kMaximumRows = 20'000;
// A dated model has thousands of columns. These keep its file to some tens of megabytes.
constexpr std::size_t kMaximumValues = 2'500'000;
constexpr std::size_t kMinimumRows = 1000;

struct Row {
  std::size_t chain;
  std::size_t draw;
  std::string text = {};
};

}  // namespace

std::string trace_log(const Posterior& posterior) {
  const Schema& schema = posterior.schema;
  const std::size_t total = std::reduce(posterior.draws.begin(), posterior.draws.end());
  std::size_t columns = 2;
  for (const Variable& variable : schema.draw) columns += schema.size_of(variable);
  const std::size_t most_rows = std::clamp(kMaximumValues / columns, kMinimumRows, kMaximumRows);
  const std::size_t step = (total + most_rows - 1) / most_rows;
  std::vector<Row> rows;
  for (std::size_t chain = 0; chain < posterior.chains.size(); ++chain) {
    for (std::size_t draw = 0; draw < posterior.draws[chain]; draw += step) rows.push_back({chain, draw});
  }

  parallel_for(rows.size(), [&](std::size_t number) {
    auto& [chain, draw, text] = rows[number];
    // Tracer refuses a file whose states are not evenly spaced, so they count on through the chains.
    text = std::to_string(number * step);
    for (const std::vector<double>& values : posterior.chains[chain].draws) {
      const std::size_t size = values.size() / posterior.draws[chain];
      for (const double value : std::span(values).subspan(draw * size, size)) text += '\t' + rounded(value);
    }
    text += fmt::format("\t{}\n", chain + 1);
  });

  std::string log = "state";
  for (const Variable& variable : schema.draw) {
    for (const auto& name : schema.element_names(variable)) log += '\t' + tsv_cell(name);
  }
  log += "\tchain\n";
  for (const Row& row : rows) log += row.text;
  return log;
}

}  // namespace codonbayes
