#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "codonbayes/blocks/flat_omega_classes.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "learnt_gamma.hpp"
#include "omega_mixture.hpp"

namespace codonbayes {
namespace {

GammaLaw prior_of(const Settings& settings) {
  return {std::get<double>(settings.at("prior-omega-mean")), std::get<double>(settings.at("prior-omega-shape"))};
}

/// The factor is a shift plus a gamma variate. Each event is put down to one of the two, in proportion, and the variate
/// is conjugate to its own.
RateStatistic without_shift(RateStatistic statistic, double omega, double shift, Stream& stream) {
  if (shift == 0) return statistic;
  for (auto left = static_cast<int>(statistic.events); left > 0; --left)
    statistic.events -= stream.uniform() * omega < shift ? 1 : 0;
  return statistic;
}

void refuse_huge(std::span<const double> omegas, const std::string& name) {
  if (*std::ranges::max_element(omegas) > kLargestFixedOmega)
    throw InputError({"--set " + name}, "the factor is above 100", "give at most that");
}

class GeneOmega final : public SiteOmegas {
 public:
  GeneOmega(Declarations& declared, const Settings& settings, std::size_t sites, const Variable& gene)
      : SiteOmegas(sites),
        name_(gene.name),
        prior_(prior_of(settings)),
        shift_(std::get<double>(settings.at("prior-omega-shift"))),
        is_free_(declared.parameter(gene, values_, Domain::kPositive)) {
    refuse_huge(values_, name_);
    declared.derived_scalar({"p_positive", "1 if the factor is above 1, so that its mean is a probability"},
                            [this] { return values_[0] > 1 ? 1 : 0; });
  }

  [[nodiscard]] bool can_move() const override { return is_free_; }
  void start(Stream& stream) override {
    if (is_free_) values_[0] = shift_ + std::exp(0.3 * stream.normal());
  }
  void draw_from_prior(Stream& stream) override { update({}, stream); }
  void update(std::span<const RateStatistic> sites, Stream& stream) override {
    if (!is_free_) return;
    const RateStatistic sum = sum_by_class(sites, site_class_, 1)[0];
    values_[0] = shift_ + prior_.draw(without_shift(sum, values_[0], shift_, stream), stream);
  }
  [[nodiscard]] OmegaLaw fixed_law() const override {
    if (is_free_) throw InputError({"--set"}, name_ + " has no value", "add --set " + name_ + "=VALUE");
    return {{{values_[0], 0}}};
  }

 private:
  std::string name_;
  GammaLaw prior_;
  double shift_;
  bool is_free_;
};

/// By default the first class is at exactly 1, and the weights of the others are sparse. Otherwise a gene without
/// adaptation would have some class just above 1 half of the time, with all sites in it.
class OmegaClasses final : public SiteOmegas {
 public:
  OmegaClasses(Declarations& declared, const Settings& settings, std::size_t sites, const Variable& gene, int classes)
      : SiteOmegas(sites),
        prior_(prior_of(settings)),
        shift_(std::get<double>(settings.at("prior-omega-shift"))),
        first_free_(std::get<bool>(settings.at("prior-bayescode-omega-classes")) ? 0 : 1),
        weight_shapes_(classes, first_free_ == 0 ? 1 : kSparseShape),
        weights_(classes, 1.0 / classes) {
    weight_shapes_[0] = 1;
    values_.assign(classes, 1);
    std::vector<std::string> labels;
    for (int index = 1; index <= classes; ++index) labels.push_back(std::to_string(index));
    declared.dimension("omega_class", std::move(labels));
    declared.derived_scalar(gene, [this] { return mean_over_sites(); });
    // The free classes can swap places, so these say little on their own and are not monitored.
    if (!declared.parameter({"class_omega", "factor of the class", "", {"omega_class"}}, values_, Domain::kPositive))
      first_free_ = classes;
    refuse_huge(values_, "class_omega");
    weights_are_free_ = declared.parameter({"class_weight", "probability of the class", "", {"omega_class"}}, weights_,
                                           Domain::kSimplex);
    checkpoint_classes(declared);
    const double hyperprior = std::get<double>(settings.at("prior-omega-learnt-law"));
    if (hyperprior == 0) return;
    for (const char* name : {"prior-omega-mean", "prior-omega-shape"}) {
      refuse_changed(settings, omega_class_options(), name, "has no effect on a law that is learnt",
                     "add --prior-omega-learnt-law 0");
    }
    if (first_free_ < classes) learnt_.emplace(declared, hyperprior, hyperprior, Monitor::kNone);
  }

  [[nodiscard]] bool can_move() const override { return true; }
  [[nodiscard]] bool differs_between_sites() const override { return true; }

  void start(Stream& stream) override {
    for (int index = first_free_; index < classes(); ++index) values_[index] = shift_ + std::exp(0.7 * stream.normal());
    draw_sites(std::vector<RateStatistic>(site_class_.size()), stream);
  }

  void draw_from_prior(Stream& stream) override {
    if (learnt_) learnt_->draw_from_prior(stream);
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
    OmegaLaw given;
    for (int index = 0; index < classes(); ++index) given.points.push_back({values_[index], std::log(weights_[index])});
    return given;
  }

  [[nodiscard]] std::vector<double> probability_above_one(std::span<const RateStatistic> sites) const override {
    return OmegaMixture(values_, weights_).probability_above_one(sites);
  }

 private:
  static constexpr double kSparseShape = 0.1;

  [[nodiscard]] GammaLaw law() const { return learnt_ ? learnt_->law() : prior_; }

  void draw_sites(std::span<const RateStatistic> sites, Stream& stream) {
    OmegaMixture mixture(values_, weights_);
    for (std::size_t site = 0; site < sites.size(); ++site) site_class_[site] = mixture.draw_class(sites[site], stream);
  }

  void draw_classes(std::span<const RateStatistic> sites, Stream& stream) {
    std::vector<RateStatistic> sums = sum_by_class(sites, site_class_, classes());
    for (int index = first_free_; index < classes(); ++index)
      sums[index] = without_shift(sums[index], values_[index], shift_, stream);
    if (learnt_) learnt_->update(std::span(sums).subspan(first_free_), stream);
    for (int index = first_free_; index < classes(); ++index) values_[index] = shift_ + law().draw(sums[index], stream);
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
    const int index = stream.below(classes());
    const int other = (index + 1 + stream.below(classes() - 1)) % classes();
    // A variate that rounding has lost beside the shift stays where it is.
    const bool can_scale = index >= first_free_ && values_[index] > shift_;
    double variate = values_[index] - shift_;
    Metropolis chain(stream, [&] {
      double density = 0;
      if (can_scale) {
        values_[index] = shift_ + variate;
        density = (law().shape - 1) * std::log(variate) - variate * law().shape / law().mean;
      }
      for (const int moved : {index, other}) density += (weight_shapes_[moved] - 1) * std::log(weights_[moved]);
      return density + OmegaMixture(values_, weights_).log_likelihood(sites);
    });
    if (weights_are_free_) chain.transfer(weights_[index], weights_[other], 5 * std::exp(-3 * stream.uniform()));
    if (!can_scale) return;
    chain.scale(variate, 0.5 * std::exp(-2 * stream.uniform()));
    values_[index] = shift_ + variate;
  }

  GammaLaw prior_;
  std::optional<LearntGamma> learnt_;
  double shift_;
  int first_free_;
  std::vector<double> weight_shapes_;
  std::vector<double> weights_;
  bool weights_are_free_;
};

std::unique_ptr<SiteOmegas> make_classes_of(const Variable& gene, Declarations& declared, const Settings& settings,
                                            std::size_t sites) {
  const auto classes = static_cast<int>(std::get<long>(settings.at("omega-classes")));
  if (classes == 1) return std::make_unique<GeneOmega>(declared, settings, sites, gene);
  return std::make_unique<OmegaClasses>(declared, settings, sites, gene, classes);
}

}  // namespace

std::vector<Option> omega_class_options() {
  return {
      {"omega-classes", 1L, "number of classes of omega* across sites; 1 gives one value for the gene", 1, 100},
      {"prior-omega-mean", 1.0, "mean of the gamma prior on each free omega*", 1e-3, 100},
      {"prior-omega-shape", 1.0, "shape of that prior", 0.5, 1e3},
      {"prior-omega-learnt-law", 0.0,
       "with classes, learn that prior: its mean and dispersion are exponential of this mean; 0 does not", 0, 10},
      {"prior-omega-shift", 0.0, "a constant that is added to each free omega*", 0, 10},
      {"prior-bayescode-omega-classes", false, "free all classes and give them flat weights, as BayesCode does"},
  };
}

std::unique_ptr<SiteOmegas> make_omega_classes(Declarations& declared, const Settings& settings, std::size_t sites) {
  return make_classes_of(
      {"omega_star", "factor on the non-synonymous rates, mean over sites", "", {}, Monitor::kHeadline}, declared,
      settings, sites);
}

std::vector<Option> flat_omega_class_options() {
  std::vector<Option> options = omega_class_options();
  std::ranges::find(options, "prior-bayescode-omega-classes", &Option::name)->default_value = true;
  return options;
}

std::unique_ptr<SiteOmegas> make_flat_omega_classes(Declarations& declared, const Settings& settings,
                                                    std::size_t sites) {
  return make_classes_of({"omega", "dN/dS, mean over sites", "", {}, Monitor::kHeadline}, declared, settings, sites);
}

}  // namespace codonbayes
