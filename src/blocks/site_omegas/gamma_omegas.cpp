#include <algorithm>
#include <cmath>
#include <numeric>

#include "allocation.hpp"
#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/core/error.hpp"
#include "learnt_gamma.hpp"
#include "omega_mixture.hpp"
#include "partition_prior.hpp"

namespace codonbayes {
namespace {

/// Classes whose values are variates of a learnt gamma law. As it stands, each site is a class.
class GammaOmegas : public SiteOmegas {
 public:
  GammaOmegas(Declarations& declared, const Settings& settings, std::size_t sites)
      : SiteOmegas(sites), gamma_(declare_mean_and_law(declared, settings)) {
    std::iota(site_class_.begin(), site_class_.end(), 0);
    values_.assign(sites, 1);
    declared.hidden(
        "omega_values", [this] { return values_; }, [this](const std::vector<double>& saved) { values_ = saved; });
  }

  [[nodiscard]] bool can_move() const override { return true; }
  [[nodiscard]] bool differs_between_sites() const override { return true; }

  // The values start mild, so that the first histories are possible whatever the law.
  void start(Stream& stream) override {
    const double typical = 0.3 * std::exp(0.5 * stream.normal());
    gamma_.start(typical);
    for (double& value : values_) value = typical * std::exp(0.5 * stream.normal());
  }

  void draw_from_prior(Stream& stream) override {
    gamma_.draw_from_prior(stream);
    for (double& value : values_) value = law().draw({}, stream);
  }

  void update(std::span<const RateStatistic> sites, Stream& stream) override {
    const std::vector<RateStatistic> sums = sum_by_class(sites, site_class_, classes());
    gamma_.update(sums, stream);
    draw_values(sums, stream);
  }

  [[nodiscard]] OmegaLaw fixed_law() const override {
    if (gamma_.mean_is_free() || gamma_.dispersion_is_free()) {
      throw InputError({"--set"}, gamma_.mean_is_free() ? "omega_mean has no value" : "omega_dispersion has no value",
                       "give --set omega_mean=VALUE and --set omega_dispersion=VALUE, or --set site_omega=... with a "
                       "value for each site");
    }
    if (law().mean > kLargestFixedOmega)
      throw InputError({"--set omega_mean"}, "the mean is above 100", "give at most that");
    return law().quadrature();
  }

  [[nodiscard]] std::vector<double> probability_above_one(std::span<const RateStatistic> sites) const override {
    std::vector<double> probabilities(sites.size());
    std::ranges::transform(sites, probabilities.begin(),
                           [this](const RateStatistic& site) { return law().probability_above_one(site); });
    return probabilities;
  }

 protected:
  [[nodiscard]] GammaLaw law() const { return gamma_.law(); }
  void draw_values(std::span<const RateStatistic> sums, Stream& stream) {
    for (int index = 0; index < classes(); ++index) values_[index] = law().draw(sums[index], stream);
  }

 private:
  LearntGamma declare_mean_and_law(Declarations& declared, const Settings& settings) {
    declared.derived_scalar({"omega", "dN/dS, mean over sites", "", {}, Monitor::kHeadline},
                            [this] { return mean_over_sites(); });
    return {declared, std::get<double>(settings.at("prior-omega-mean")),
            std::get<double>(settings.at("prior-omega-dispersion")), Monitor::kSupporting};
  }

  LearntGamma gamma_;
};

/// The classes are the occupied components of a Dirichlet process.
class ProcessOmegas final : public GammaOmegas {
 public:
  ProcessOmegas(Declarations& declared, const Settings& settings, std::size_t sites)
      : GammaOmegas(declared, settings, sites), partition_(PartitionPrior::make(declared, settings)) {
    declared.derived_scalar({"components", "number of occupied components", "", {}, Monitor::kSupporting},
                            [this] { return classes(); });
    checkpoint_classes(declared);
  }

  void start(Stream& stream) override {
    const int components = partition_->start(stream.uniform() < 0.5 ? 2 : 100);
    for (int& component : site_class_) component = stream.below(components);
    values_.resize(partition_->keep_occupied(site_class_).size());
    GammaOmegas::start(stream);
  }

  void draw_from_prior(Stream& stream) override {
    site_class_ = partition_->draw_from_prior(static_cast<int>(site_class_.size()), stream);
    values_.resize(partition_->keep_occupied(site_class_).size());
    GammaOmegas::draw_from_prior(stream);
  }

  // The data say little of the number of components, which crosses its wide posterior by a random walk.
  void update(std::span<const RateStatistic> sites, Stream& stream) override {
    constexpr int kSweeps = 40;
    constexpr int kSweepsForLaw = 10;
    for (int sweep = 1; sweep <= kSweeps; ++sweep) {
      allocate(sites, stream);
      if (sweep % kSweepsForLaw == 0) {
        GammaOmegas::update(sites, stream);
      } else {
        draw_values(sum_by_class(sites, site_class_, classes()), stream);
      }
    }
    partition_->forget_weights();
  }

  [[nodiscard]] OmegaLaw fixed_law() const override {
    throw InputError({"--set"}, "site_omega has no value, and the partitions of the sites are too many to sum over",
                     "add --set site_omega=..., with a value for each site");
  }

  // That of the component which the site is in.
  [[nodiscard]] std::vector<double> probability_above_one(std::span<const RateStatistic> sites) const override {
    std::vector<double> by_class = GammaOmegas::probability_above_one(sum_by_class(sites, site_class_, classes()));
    std::vector<double> probabilities(sites.size());
    std::ranges::transform(site_class_, probabilities.begin(), [&](int component) { return by_class[component]; });
    return probabilities;
  }

 private:
  void allocate(std::span<const RateStatistic> sites, Stream& stream) {
    std::vector<int> sizes(classes());
    for (const int component : site_class_) ++sizes[component];
    const std::vector<float> log_weights = partition_->draw_candidates(sizes, stream);
    std::vector<double> candidates = values_;
    while (candidates.size() < log_weights.size()) candidates.push_back(law().draw({}, stream));
    draw_allocation(sites, candidates, log_weights, stream, site_class_);
    values_.clear();
    for (const int candidate : partition_->keep_occupied(site_class_)) values_.push_back(candidates[candidate]);
  }

  std::unique_ptr<PartitionPrior> partition_;
};

}  // namespace

std::vector<Option> gamma_omega_options() {
  return {
      {"prior-omega-mean", 1.0, "mean of the exponential prior on the mean of the gamma law of omega", 1e-3, 100},
      {"prior-omega-dispersion", 1.0, "mean of the exponential prior on the inverse of its shape", 1e-3, 100},
  };
}

std::unique_ptr<SiteOmegas> make_gamma_omegas(Declarations& declared, const Settings& settings, std::size_t sites) {
  return std::make_unique<GammaOmegas>(declared, settings, sites);
}

std::vector<Option> process_omega_options() {
  std::vector<Option> options = gamma_omega_options();
  for (const Option& option : PartitionPrior::options()) options.push_back(option);
  return options;
}

std::unique_ptr<SiteOmegas> make_process_omegas(Declarations& declared, const Settings& settings, std::size_t sites) {
  return std::make_unique<ProcessOmegas>(declared, settings, sites);
}

}  // namespace codonbayes
