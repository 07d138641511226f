#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/schema.hpp"

namespace codonbayes {

/// Reads a variable site by site, whether it has a row for each site or sites share its rows.
class SiteVariable {
 public:
  /// `list` is the states or the constants of `schema`, which must outlive this.
  SiteVariable(const Schema& schema, const std::vector<Variable>& list, std::size_t place);

  [[nodiscard]] const Variable& variable() const { return *variable_; }
  /// What tables call it.
  [[nodiscard]] const std::string& column() const {
    return variable_->column.empty() ? variable_->name : variable_->column;
  }
  [[nodiscard]] const Dimension& sites() const { return *sites_; }
  /// The labels within a row. None if each site has a scalar.
  [[nodiscard]] std::span<const std::string> elements() const { return elements_; }

  /// Throws std::runtime_error if the sample lacks the row.
  [[nodiscard]] std::span<const double> row(const Values& sample, std::size_t site) const;
  /// A scalar's value in each sample.
  [[nodiscard]] std::vector<double> values(std::span<const Values* const> samples, std::size_t site) const;

 private:
  const Variable* variable_;
  std::size_t place_;
  std::optional<std::size_t> index_place_;
  const Dimension* sites_;
  std::span<const std::string> elements_;
};

}  // namespace codonbayes
