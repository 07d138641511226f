#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "jump_process.hpp"
#include "pruning.hpp"

namespace codonbayes {

/// All branches end to end in the order of their nodes, so that one Poisson process covers the tree.
class BranchLine {
 public:
  struct Point {
    int branch;
    float position;
    float uniform;  ///< For thinning.
  };

  explicit BranchLine(std::span<const double> lengths);

  /// Writes a Poisson process of this rate to the start of `points`, and returns how many points it has. One more
  /// follows them, on the branch past the last.
  std::size_t draw_points(double rate, Stream& stream, std::vector<Point>& points) const;

 private:
  std::vector<double> start_;  ///< By node, then the length of the tree, then infinity.
  std::vector<double> inverse_length_;
  std::vector<int> guide_;  ///< The branch at the start of each of many equal cells.
  double cells_per_length_;
};

/// A history with the idle jumps of the uniformized process added. Its jumps cut the tree into regions of one codon.
class Skeleton {
 public:
  /// Draws the idle jumps given the history.
  void build(const SiteTrees& trees, const BranchLine& line, const History& history, const JumpProcess<float>& process,
             Stream& stream);

  /// Draws the codons of all regions given the places of the jumps (Rao and Teh 2013). A region that holds a tip needs
  /// no work, so this costs a small part of pruning. False if single precision does not suffice.
  [[nodiscard]] bool redraw(const SiteTrees& trees, int site, JumpProcess<float>& process, Stream& stream,
                            History& history);

 private:
  /// Region 0 is the root's. Each other one lies below a jump, or below an event that ends the observed tree.
  struct Region {
    int parent;
    int branch;
    int end;  ///< Of the branch's subtree.
    float position;
    int tips;  ///< With a known codon.
    std::uint8_t codon;
  };
  /// The likelihood of the data below a region without tips, for each of its codons, is `*partial` times `scale`.
  struct Below {
    const CodonVector<float>* partial;
    float scale;
    float sum;  ///< Of `*partial` if it is a product, else negative.

    [[nodiscard]] bool is_in_range() const { return sum < 0 || sum >= kLeastSafeSum<float>; }
  };

  void include(int region, const CodonVector<float>* partial, float scale);

  [[nodiscard]] bool pass_up(std::span<const Symbol> symbols, JumpProcess<float>& process);

  // These only grow, since they are reused for one site after another.
  std::vector<BranchLine::Point> points_;
  std::vector<Region> regions_;
  int count_ = 0;
  std::vector<int> selected_;
  std::vector<Below> below_;
  std::vector<CodonVector<float>> vectors_;
  std::size_t vectors_in_use_ = 0;
};

}  // namespace codonbayes
