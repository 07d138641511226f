#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/predictor.hpp"
#include "codonbayes/models/model.hpp"
#include "codonbayes/process/mutation.hpp"

namespace codonbayes::bayescode {

/// The run in NAME.chain. Throws InputError unless `sampler` is the program that makes such chains.
[[nodiscard]] Run load_chain(const std::string& name, std::string_view sampler);

/// Numbers of points, from 0.
using Points = std::vector<std::size_t>;

/// Reads a run whose every draw has its state, point by point. The run must outlive this, and may grow meanwhile.
class Chain {
 public:
  explicit Chain(const Run& run);

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }
  [[nodiscard]] std::size_t sites() const { return analysis_.data.alignment.sites; }
  [[nodiscard]] bool is_flat() const { return model_.name == "class-omega"; }

  [[nodiscard]] StoredState state(std::size_t point) const {
    return {&run_.schema, &run_.chains.front(), point, {run_.seed, 0}};
  }
  /// A variable of the draw or of the state. Empty if the model lacks it.
  [[nodiscard]] std::span<const double> values(std::size_t point, std::string_view name) const {
    return state(point).find(name);
  }
  [[nodiscard]] double scalar(std::size_t point, std::string_view name, double otherwise = 0) const;

  [[nodiscard]] Gtr gtr(std::size_t point) const;
  /// Each site's profile, one after another.
  [[nodiscard]] std::vector<double> site_profiles(std::size_t point) const;
  [[nodiscard]] std::vector<double> site_omega0(std::size_t point) const;
  /// The factor on the non-synonymous rates.
  [[nodiscard]] std::vector<double> site_omega(std::size_t point) const;

 private:
  /// The rows of all sites, of the first of these states that the model has. Empty if it has none.
  [[nodiscard]] std::vector<double> by_site(std::size_t point, std::initializer_list<std::string_view> names) const;

  const Run& run_;
  const Model& model_;
  Analysis analysis_;
};

[[nodiscard]] double mean_of(std::span<const double> values);
/// Divided by their number, as in BayesCode.
[[nodiscard]] double variance_of(std::span<const double> values);

/// Throws std::system_error.
void write_text(const std::string& path, std::string_view text, bool append = false);

void print_notices(const Notices& notices);

}  // namespace codonbayes::bayescode
