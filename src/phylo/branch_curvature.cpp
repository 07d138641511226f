#include "codonbayes/phylo/branch_curvature.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "codonbayes/numeric/dot.hpp"
#include "codonbayes/numeric/special.hpp"
#include "polytomy.hpp"
#include "transition_series.hpp"

// For a site of one class, the derivative of the logarithm of a row by a parameter below it is carried up the tree.
// Where those of two branches meet, the posterior mean of their product is the likelihood's second derivative by both,
// over the likelihood.

namespace codonbayes {
namespace {

/// The values of a run of patterns, which go through the tree together.
constexpr int kValuesInRun = 960;
/// The runs whose first derivatives are held at once.
constexpr int kRunsInBlock = 50;

/// A branch's transition matrix and its derivatives.
struct BranchMatrices {
  DoubleMatrix transition;
  std::vector<DoubleMatrix> first;   ///< By kind.
  std::vector<DoubleMatrix> second;  ///< By the sum of the two kinds.
};

DoubleMatrix central_slope(DoubleMatrix below, DoubleMatrix& above) {
  std::ranges::transform(below.all(), above.all(), below[0], [](double low, double high) { return (high - low) / 2; });
  return below;
}

std::vector<BranchMatrices> branch_matrices(const BranchParameters& parameters, int site_class) {
  const std::size_t nodes = parameters.lengths.size();
  std::vector<BranchMatrices> all(nodes);
  TransitionSeries<double> series;
  for (std::size_t node = 1; node < nodes; ++node) {
    std::vector<DoubleMatrix> transitions;
    std::vector<DoubleMatrix> by_length;
    DoubleMatrix by_length_twice;
    for (const DenseMixture& mixture : parameters.mixtures) {
      DoubleMatrix generator = mixture.generators[mixture.generator_of[site_class][parameters.branch_class[node]]];
      for (double& rate : generator.all()) rate *= mixture.lengths[node];
      series.assign(generator, parameters.lengths[node]);
      transitions.push_back(series.transition(parameters.lengths[node]));
      const auto by_time = [&](const DoubleMatrix& matrix) {
        DoubleMatrix slope(matrix.rows(), matrix.columns());
        products().multiply(across(generator).transposed(), matrix[0], matrix.stride(), slope[0]);
        return slope;
      };
      by_length.push_back(by_time(transitions.back()));
      if (by_length.size() == 1) by_length_twice = by_time(by_length[0]);
    }
    BranchMatrices& own = all[node] = {transitions[0], {by_length[0]}, {by_length_twice}};
    if (parameters.kinds() == 1) continue;
    own.first.push_back(central_slope(transitions[1], transitions[2]));
    own.second.push_back(central_slope(by_length[1], by_length[2]));
    const std::span<double> twice = own.second.emplace_back(transitions[0]).all();
    for (std::size_t at = 0; at < twice.size(); ++at)
      twice[at] = transitions[1].all()[at] + transitions[2].all()[at] - 2 * twice[at];
  }
  return all;
}

/// One class of sites, at one run of patterns after another. Its matrices have a row for each pattern of the run.
class CurvaturePass {
 public:
  CurvaturePass(const Tree& tree, const BranchParameters& parameters, int site_class)
      : tree_(tree),
        ends_(tree.subtree_ends()),
        kinds_(parameters.kinds()),
        frequencies_(parameters.mixtures[0].frequencies),
        matrices_(branch_matrices(parameters, site_class)),
        feet_(tree.size()),
        inverse_tops_(tree.size()),
        posteriors_(tree.size()) {}

  /// `shares` has the sites of each pattern that this class accounts for. Adds to the lower triangle of `curvature`,
  /// and to `scores`, which is a row of patterns for each parameter.
  void add(const Alignment& alignment, const DoubleMatrix& tip_rows, std::span<const int> sites,
           std::span<const double> shares, double* scores, std::ptrdiff_t scores_stride, DoubleMatrix& curvature) {
    patterns_ = static_cast<int>(sites.size());
    prune(alignment, tip_rows, sites);
    find_posteriors(shares);
    slopes_.reshape(tree_.size() * kinds_, patterns_ * tip_rows.stride());
    for (int node = tree_.size() - 1; node >= 0; --node) {
      join_children(node, curvature);
      if (node > 0) cross_branch(node, scores, scores_stride, curvature);
    }
  }

 private:
  static void scale(const double* values, DoubleMatrix& factors, double* product) {
    std::transform(factors.all().begin(), factors.all().end(), values, product, std::multiplies());
  }

  void prune(const Alignment& alignment, const DoubleMatrix& tip_rows, std::span<const int> sites) {
    for (int node = tree_.size() - 1; node >= 0; --node) {
      DoubleMatrix& foot = feet_[node];
      foot.assign(patterns_, tip_rows.columns());
      for (int row = 0; row < patterns_; ++row) {
        if (tree_.is_tip(node)) {
          std::copy_n(tip_rows[alignment.at(tree_.nodes[node].taxon, sites[row])], tip_rows.stride(), foot[row]);
        } else {
          // No derivative depends on a row's scale.
          join_children_of(
              ends_, node, foot.columns(), [&](int child) { return inverse_tops_[child][row]; }, foot[row]);
        }
      }
      if (node > 0) multiply(foot, matrices_[node].transition, inverse_tops_[node]);
    }
    for (DoubleMatrix& top : std::span(inverse_tops_).subspan(1)) {
      for (int row = 0; row < patterns_; ++row) {
        for (int state = 0; state < top.stride(); ++state)
          top[row][state] = state < top.columns() ? 1 / top[row][state] : 0;
      }
    }
  }

  void find_posteriors(std::span<const double> shares) {
    posteriors_[0].assign(patterns_, feet_[0].columns());
    for (int row = 0; row < patterns_; ++row) {
      const double factor = shares[row] / dot(frequencies_, feet_[0].row(row));
      for (std::size_t state = 0; state < frequencies_.size(); ++state)
        posteriors_[0][row][state] = factor * frequencies_[state] * feet_[0][row][state];
    }
    for (int node = 1; node < tree_.size(); ++node) {
      if (!tree_.is_tip(node)) pull(node, by_top(node), matrices_[node].transition, posteriors_[node]);
    }
  }

  /// The derivative of the log-likelihood by the rows at the top of the branch.
  [[nodiscard]] DoubleMatrix by_top(int node) {
    DoubleMatrix slope = inverse_tops_[node];
    scale(posteriors_[tree_.nodes[node].parent][0], slope, slope[0]);
    return slope;
  }

  /// The derivative by the logarithms of the rows at the foot, if the branch had that matrix.
  void pull(int node, const DoubleMatrix& above, const DoubleMatrix& matrix, DoubleMatrix& pulled) {
    pulled.assign(patterns_, matrix.columns());
    products().add_inner_products(above[0], patterns_, matrix[0], matrix.rows(), matrix.stride(), pulled[0],
                                  pulled.stride());
    scale(pulled[0], feet_[node], pulled[0]);
  }

  void join_children(int node, DoubleMatrix& curvature) {
    if (tree_.is_tip(node)) return;
    const int eldest = (node + 1) * kinds_;
    for (int child = ends_[node + 1]; child < ends_[node]; child = ends_[child]) {
      const int first = child * kinds_;
      work_.reshape(ends_[child] * kinds_ - first, slopes_.columns());
      for (int row = 0; row < work_.rows(); ++row) scale(slopes_[first + row], posteriors_[node], work_[row]);
      products().add_inner_products(work_[0], work_.rows(), slopes_[eldest], first - eldest, slopes_.stride(),
                                    curvature[first] + eldest, curvature.stride());
    }
  }

  void cross_branch(int node, double* scores, std::ptrdiff_t scores_stride, DoubleMatrix& curvature) {
    const BranchMatrices& matrices = matrices_[node];
    const int own = node * kinds_;
    const int first = own + kinds_;
    const int below = ends_[node] * kinds_ - first;
    DoubleMatrix above = by_top(node);
    for (int kind = 0; kind < kinds_; ++kind) {
      if (below > 0) {
        pull(node, above, matrices.first[kind], rows_);
        products().add_inner_products(slopes_[first], below, rows_[0], 1, slopes_.stride(),
                                      curvature[first] + own + kind, curvature.stride());
      }
      for (int other = 0; other <= kind; ++other) {
        multiply(feet_[node], matrices.second[kind + other], rows_);
        products().add_inner_products(above[0], 1, rows_[0], 1, slopes_.stride(), curvature[own + kind] + own + other,
                                      0);
      }
      multiply(feet_[node], matrices.first[kind], rows_);
      for (int row = 0; row < patterns_; ++row)
        products().add_inner_products(above[row], 1, rows_[row], 1, above.stride(),
                                      scores + (own + kind) * scores_stride + row, 0);
      scale(rows_[0], inverse_tops_[node], slopes_[own + kind]);
    }
    for (int place = first; place < first + below; ++place) {
      scale(slopes_[place], feet_[node], rows_[0]);
      products().multiply(across(rows_), matrices.transition[0], rows_.stride(), slopes_[place]);
      scale(slopes_[place], inverse_tops_[node], slopes_[place]);
    }
  }

  const Tree& tree_;
  std::vector<int> ends_;
  int kinds_;
  const std::vector<double>& frequencies_;
  int patterns_ = 0;
  // By node.
  std::vector<BranchMatrices> matrices_;
  std::vector<DoubleMatrix> feet_;
  std::vector<DoubleMatrix> inverse_tops_;
  std::vector<DoubleMatrix> posteriors_;
  /// For each parameter, as one long row: the derivative of the logarithms of the rows that it has been carried to.
  DoubleMatrix slopes_;
  DoubleMatrix work_;
  DoubleMatrix rows_;
};

/// Takes the lower triangle from the second derivatives of the likelihood to those of its logarithm.
void subtract_squares(const DoubleMatrix& scores, std::span<const double> counts, DoubleMatrix& curvature) {
  constexpr int kRows = 12;
  DoubleMatrix less(kRows, scores.columns());
  for (int first = 0; first < scores.rows(); first += kRows) {
    const int rows = std::min(kRows, scores.rows() - first);
    for (int row = 0; row < rows; ++row) {
      for (int pattern = 0; pattern < scores.columns(); ++pattern)
        less[row][pattern] = -scores[first + row][pattern] / counts[pattern];
    }
    products().add_inner_products(less[0], rows, scores[0], first + rows, scores.stride(), curvature[first],
                                  curvature.stride());
  }
}

}  // namespace

DoubleMatrix branch_curvature(const Tree& tree, const Alignment& alignment, const DoubleMatrix& tip_rows,
                              const BranchParameters& parameters) {
  DenseMixture mixture = parameters.mixtures[0];
  std::ranges::transform(mixture.lengths, parameters.lengths, mixture.lengths.begin(), std::multiplies());
  const int classes = static_cast<int>(mixture.weights.size());
  const MixtureLikelihood likelihood(tree, {parameters.branch_class.begin(), parameters.branch_class.end()}, alignment,
                                     tip_rows, classes);
  const SitePatterns& patterns = likelihood.patterns();
  DoubleMatrix shares = likelihood.class_log_likelihoods(mixture);
  std::vector<double> terms(classes);
  for (int pattern = 0; pattern < patterns.size(); ++pattern) {
    for (int one = 0; one < classes; ++one) terms[one] = std::log(mixture.weights[one]) + shares[one][pattern];
    const double site = log_sum_exp(terms);
    for (int one = 0; one < classes; ++one)
      shares[one][pattern] = patterns.counts[pattern] * std::exp(terms[one] - site);
  }

  const int size = tree.size() * parameters.kinds();
  const int run = kValuesInRun / tip_rows.stride();
  DoubleMatrix curvature(size, size);
  for (int start = 0; start < patterns.size(); start += kRunsInBlock * run) {
    DoubleMatrix scores(size, std::min(kRunsInBlock * run, patterns.size() - start));
    for (int one = 0; one < classes; ++one) {
      CurvaturePass pass(tree, parameters, one);
      for (int first = 0; first < scores.columns(); first += run) {
        const int count = std::min(run, scores.columns() - first);
        pass.add(alignment, tip_rows, std::span(patterns.first_site).subspan(start + first, count),
                 shares.row(one).subspan(start + first, count), scores[0] + first, scores.stride(), curvature);
      }
    }
    subtract_squares(scores, std::span(patterns.counts).subspan(start), curvature);
  }
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < row; ++column) curvature[column][row] = curvature[row][column];
  }
  return curvature;
}

}  // namespace codonbayes
