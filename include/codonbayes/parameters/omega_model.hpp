#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "codonbayes/core/objective.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/core/schema.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/process/neutral_rates.hpp"

// The terms in which the models of omega are declared. They say nothing of how a model is fitted or sampled.

namespace codonbayes {

/// Each law is cut to the parameter's range.
struct Prior {
  enum class Law {
    kLogNormal,
    kNormal,
    kOmega,      ///< Log-normal, with its numbers from the options.
    kSelection,  ///< Exactly 1, or above it by a half-normal variate, with its numbers from the options.
  };

  Law law;
  double median = 0;
  double deviation = 0;  ///< Under a log-normal law, of the logarithm.
};

struct BoundedParameter {
  std::string name;
  Interval range;
  double start;
  Prior prior;
  /// The size below which differences matter more than ratios. Unused if the range has negative values.
  double knee = 1e-3;
};

struct ParameterList {
  std::vector<BoundedParameter> scalars = {};
  std::vector<NamedValue> shares = {};  ///< Parameters that sum to 1, with their starts. Their prior is Dirichlet.
};

/// Rates of mutation and frequencies of codons.
struct RateModel {
  ParameterList parameters;
  std::function<NeutralRates(const NamedValues&)> rates;
  int counted = 0;                      ///< How many more parameters were counted from the alignment.
  std::vector<std::string> given = {};  ///< The fixed values that stand in for counts.
  std::vector<Nesting> nestings = {};
};

/// The prior of Bayes empirical Bayes: equally likely points, each a mixture of some of the classes.
struct BayesGrid {
  using Mixture = std::vector<std::pair<int, double>>;  ///< Places in `classes.sites`, with their weights.

  ClassTable classes;  ///< Their own weights are unused.
  int points;
  std::function<void(int point, Mixture&)> mixture;
};

/// How omega varies across sites and branches.
struct OmegaModel {
  ParameterList parameters;
  std::function<ClassTable(const NamedValues&)> classes;
  std::vector<int> branch_class = {};    ///< By node; empty if all branches are alike.
  std::vector<NamedValues> starts = {};  ///< None: each omega starts at that of M0.
  std::vector<Nesting> nestings = {};
  /// The first so many classes, with `p0` and `omega0` and so on, can change places. They are reported by omega.
  int exchangeable = 0;
  std::function<BayesGrid()> grid = {};
  /// If all sites have one omega: how many classes of branches there are. The first scalars are their omegas.
  int branch_omegas = 0;
  bool tests_each_site = false;  ///< Once it is fitted, each site gets rates of its own and a test.
};

/// An omega from `lower` up. One from 1 up is that of the sites under positive selection.
[[nodiscard]] BoundedParameter omega_parameter(std::string name, double start, double lower = 1e-6, double upper = 999);

/// M0.
[[nodiscard]] OmegaModel one_omega();

/// Lets the synonymous rate vary across sites, independently of omega, as a gamma of mean 1 in so many classes.
[[nodiscard]] OmegaModel with_synonymous_rates(OmegaModel model, int classes);

/// Whether two branches leave the root that no likelihood can tell from one: it sees only the sum of their lengths.
[[nodiscard]] bool root_branches_merge(const Tree& tree, const std::vector<int>& branch_class);

/// `--frequencies`, `--rate-form` and `--nucleotide-model`.
[[nodiscard]] std::vector<Option> codon_rate_options();
[[nodiscard]] RateModel codon_rates(const Dataset& data, const Settings& settings, const Arrays& fixed);

/// `--fitness` and `--nucleotide-model`.
[[nodiscard]] std::vector<Option> fitness_rate_options();
/// FMutSel, with a fitness for each codon, or FMutSel0, with one for each amino acid.
[[nodiscard]] RateModel fitness_rates(const Dataset& data, const Settings& settings, bool by_codon);

}  // namespace codonbayes
