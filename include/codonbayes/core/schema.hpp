#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace codonbayes {

/// Flat row-major arrays by name.
using Arrays = std::map<std::string, std::vector<double>, std::less<>>;

/// One flat row-major array for each variable of a list, in the list's order.
using Values = std::vector<std::vector<double>>;

struct Dimension {
  std::string name;
  /// One for each position. A dimension without labels (`component`) changes size from one state to the next; it can
  /// only be the first dimension of a state variable.
  std::vector<std::string> labels;
};

/// How much the stopping rule asks of each element of a variable.
enum class Monitor {
  kNone,
  kSupporting,   ///< Per-branch vectors and a mixture's own quantities.
  kHeadline,     ///< What users report.
  kProbability,  ///< For a state variable with a scalar per site: a probability, whose mean must be precise.
};

struct Variable {
  std::string name;
  std::string description;
  std::string unit = {};
  std::vector<std::string> dimensions = {};  ///< None for a scalar.
  Monitor monitor = Monitor::kNone;
  /// Names a per-site variable of the same list that holds row numbers, from 0. Site i then has that row of this
  /// variable, so sites that share a value store it once.
  std::string indexed_by = {};
  /// For a variable that can be given per site: the summary's table is `TABLE.tsv`. Scalars per site become columns
  /// named by `column`; a vector per site fills its table alone. No table: not summarized per site.
  std::string table = {};
  std::string column = {};
};

/// All that the runner, the store and the summarizer know of a model.
struct Schema {
  std::vector<Dimension> dimensions;
  std::vector<Variable> draw;      ///< Kept for every iteration.
  std::vector<Variable> state;     ///< Large or costly, so kept for a thinned set of iterations.
  std::vector<Variable> constant;  ///< The same throughout, so kept once.
  Values constant_values;
  /// The model's tree in Newick format with every node named. The labels of `branch` are the nodes below the branches.
  std::string tree;

  /// Throws std::out_of_range for an unknown name.
  [[nodiscard]] const Dimension& dimension(std::string_view name) const;
  /// The number of elements; per row if the first dimension changes size.
  [[nodiscard]] std::size_t size_of(const Variable& variable) const;
  /// `tree_length`, or `branch_length[Homo]` and so on: one name for each element of a variable of fixed size.
  [[nodiscard]] std::vector<std::string> element_names(const Variable& variable) const;
  /// Whether an element only repeats another: a matrix with the same labels both ways is symmetric.
  [[nodiscard]] bool is_mirror(const Variable& variable, std::size_t element) const;
};

/// Whether values that were kept under one schema can be read under the other.
[[nodiscard]] bool same_variables(const Schema& first, const Schema& second);

}  // namespace codonbayes
