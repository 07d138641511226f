#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/histories.hpp"
#include "codonbayes/process/rate_table.hpp"

namespace codonbayes {

/// The histories on the two branches at the root, as one path from the end of the first to the end of the second. The
/// root can then be put anywhere on it. Positions are fractions of the path.
class RootPath {
 public:
  struct Step {
    double position;
    int site;
    std::uint8_t from;
    std::uint8_t to;
  };
  using RatesOf = std::function<void(int site, int branch, RateTable&)>;

  /// Where a site has data on one side only, its history on the other is drawn from `rates_of`.
  RootPath(const Histories& histories, std::span<const double> lengths, const RatesOf& rates_of, Stream& stream);

  [[nodiscard]] const std::array<int, 2>& branches() const { return branches_; }
  /// Where the root was.
  [[nodiscard]] double first_split() const { return first_split_; }
  /// Each site's codon at the start of the path; `kUnobserved` for a site without data.
  [[nodiscard]] std::span<const std::uint8_t> first_codons() const { return first_codons_; }
  /// By site, then by position.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

  void place_root(double split, Histories& histories) const;

 private:
  void place_root(double split, std::span<const Step> steps, History& history) const;

  std::array<int, 2> branches_;
  double first_split_;
  std::vector<std::uint8_t> first_codons_;
  std::vector<Step> steps_;
};

}  // namespace codonbayes
