#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "omega_mixture.hpp"

namespace codonbayes {
namespace {

GammaLaw prior_of(const Settings& settings) {
  return {std::get<double>(settings.at("prior-omega-mean")), std::get<double>(settings.at("prior-omega-shape"))};
}

Variable gene_variable() {
  return {"omega_star", "factor on the non-synonymous rates, mean over sites", "", {}, Monitor::kHeadline};
}

void refuse_huge(std::span<const double> omegas, const std::string& name) {
  if (*std::ranges::max_element(omegas) > kLargestFixedOmega)
    throw InputError({"--set " + name}, "omega* is above 100", "give at most that");
}

class GeneOmega final : public SiteOmegas {
 public:
  GeneOmega(Declarations& declared, const Settings& settings, std::size_t sites)
      : SiteOmegas(sites),
        prior_(prior_of(settings)),
        is_free_(declared.parameter(gene_variable(), values_, Domain::kPositive)) {
    refuse_huge(values_, "omega_star");
    declared.derived_scalar({"p_positive", "1 if omega* is above 1, so that its mean is a probability"},
                            [this] { return values_[0] > 1 ? 1 : 0; });
  }

  [[nodiscard]] bool can_move() const override { return is_free_; }
  void start(Stream& stream) override {
    if (is_free_) values_[0] = std::exp(0.3 * stream.normal());
  }
  void draw_from_prior(Stream& stream) override { update({}, stream); }
  void update(std::span<const RateStatistic> sites, Stream& stream) override {
    if (is_free_) values_[0] = prior_.draw(sum_by_class(sites, site_class_, 1)[0], stream);
  }
  [[nodiscard]] OmegaLaw fixed_law() const override {
    if (is_free_) throw InputError({"--set"}, "omega_star has no value", "add --set omega_star=VALUE");
    return {{{values_[0], 0}}};
  }

 private:
  GammaLaw prior_;
  bool is_free_;
};

/// By default the first class is at exactly 1, and the weights of the others are sparse. Otherwise a gene without
/// adaptation would have some class just above 1 half of the time, with all sites in it.
class OmegaClasses final : public SiteOmegas {
 public:
  OmegaClasses(Declarations& declared, const Settings& settings, std::size_t sites, int classes)
      : SiteOmegas(sites),
        prior_(prior_of(settings)),
        first_free_(std::get<bool>(settings.at("prior-bayescode-omega-classes")) ? 0 : 1),
        weight_shapes_(classes, first_free_ == 0 ? 1 : kSparseShape),
        weights_(classes, 1.0 / classes) {
    weight_shapes_[0] = 1;
    values_.assign(classes, 1);
    std::vector<std::string> labels;
    for (int index = 1; index <= classes; ++index) labels.push_back(std::to_string(index));
    declared.dimension("omega_class", std::move(labels));
    declared.derived_scalar(gene_variable(), [this] { return mean_over_sites(); });
    // The free classes can swap places, so these say little on their own and are not monitored.
    if (!declared.parameter({"class_omega", "omega* of the class", "", {"omega_class"}}, values_, Domain::kPositive))
      first_free_ = classes;
    refuse_huge(values_, "class_omega");
    weights_are_free_ = declared.parameter({"class_weight", "probability of the class", "", {"omega_class"}}, weights_,
                                           Domain::kSimplex);
    checkpoint_classes(declared);
  }

  [[nodiscard]] bool can_move() const override { return true; }
  [[nodiscard]] bool differs_between_sites() const override { return true; }

  void start(Stream& stream) override {
    for (int index = first_free_; index < classes(); ++index) values_[index] = std::exp(0.7 * stream.normal());
    draw_sites(std::vector<RateStatistic>(site_class_.size()), stream);
  }

  void draw_from_prior(Stream& stream) override {
    draw_classes({}, stream);
    draw_sites(std::vector<RateStatistic>(site_class_.size()), stream);
  }

  void update(std::span<const RateStatistic> sites, Stream& stream) override {
    move_without_sites(sites, stream);
    draw_sites(sites, stream);
    draw_classes(sites, stream);
  }

  [[nodiscard]] OmegaChoice choice() override { return {values_, weights_, site_class_}; }

  [[nodiscard]] OmegaLaw fixed_law() const override {
    if (first_free_ < classes() || weights_are_free_) {
      throw InputError({"--set"}, first_free_ < classes() ? "class_omega has no value" : "class_weight has no value",
                       "give --set class_omega=... and --set class_weight=..., with a value for each class");
    }
    OmegaLaw law;
    for (int index = 0; index < classes(); ++index) law.points.push_back({values_[index], std::log(weights_[index])});
    return law;
  }

  [[nodiscard]] std::vector<double> probability_above_one(std::span<const RateStatistic> sites) const override {
    return OmegaMixture(values_, weights_).probability_above_one(sites);
  }

 private:
  static constexpr double kSparseShape = 0.1;

  void draw_sites(std::span<const RateStatistic> sites, Stream& stream) {
    OmegaMixture mixture(values_, weights_);
    for (std::size_t site = 0; site < sites.size(); ++site) site_class_[site] = mixture.draw_class(sites[site], stream);
  }

  void draw_classes(std::span<const RateStatistic> sites, Stream& stream) {
    const std::vector<RateStatistic> sums = sum_by_class(sites, site_class_, classes());
    for (int index = first_free_; index < classes(); ++index) values_[index] = prior_.draw(sums[index], stream);
    if (!weights_are_free_) return;
    weights_ = weight_shapes_;
    for (std::size_t site = 0; site < sites.size(); ++site) ++weights_[site_class_[site]];
    for (double& weight : weights_) weight = std::exp(stream.log_gamma(weight));
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    for (double& weight : weights_) weight /= total;
  }

  // Classes of like values pass sites between them very slowly one at a time. With the sites summed out, a weight or a
  // value can go far in one step; how far is not known, so the steps are of many sizes.
  void move_without_sites(std::span<const RateStatistic> sites, Stream& stream) {
    Metropolis chain(stream, [&] {
      double density = OmegaMixture(values_, weights_).log_likelihood(sites);
      for (int index = 0; index < classes(); ++index) {
        density += (weight_shapes_[index] - 1) * std::log(weights_[index]) +
                   (prior_.shape - 1) * std::log(values_[index]) - values_[index] * prior_.shape / prior_.mean;
      }
      return density;
    });
    const int index = stream.below(classes());
    const int other = (index + 1 + stream.below(classes() - 1)) % classes();
    if (weights_are_free_) chain.transfer(weights_[index], weights_[other], 5 * std::exp(-3 * stream.uniform()));
    if (index >= first_free_) chain.scale(values_[index], 0.5 * std::exp(-2 * stream.uniform()));
  }

  GammaLaw prior_;
  int first_free_;
  std::vector<double> weight_shapes_;
  std::vector<double> weights_;
  bool weights_are_free_;
};

}  // namespace

std::vector<Option> omega_class_options() {
  return {
      {"omega-classes", 1L, "number of classes of omega* across sites; 1 gives one value for the gene", 1, 100},
      {"prior-omega-mean", 1.0, "mean of the gamma prior on each free omega*", 1e-3, 100},
      {"prior-omega-shape", 1.0, "shape of that prior", 0.5, 1e3},
      {"prior-bayescode-omega-classes", false, "free all classes and give them flat weights, as BayesCode does"},
  };
}

std::unique_ptr<SiteOmegas> make_omega_classes(Declarations& declared, const Settings& settings, std::size_t sites) {
  const auto classes = static_cast<int>(std::get<long>(settings.at("omega-classes")));
  if (classes == 1) return std::make_unique<GeneOmega>(declared, settings, sites);
  return std::make_unique<OmegaClasses>(declared, settings, sites, classes);
}

}  // namespace codonbayes
