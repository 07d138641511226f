#include "branch_classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "node_slides.hpp"

namespace codonbayes {
namespace {

std::vector<RateStatistic> both_parts(std::span<const BranchTotals> branches) {
  std::vector<RateStatistic> sums(branches.size());
  std::ranges::transform(branches, sums.begin(), [](const BranchTotals& branch) {
    return RateStatistic{branch.synonymous.events + branch.nonsynonymous.events,
                         branch.synonymous.exposure + branch.nonsynonymous.exposure};
  });
  return sums;
}

}  // namespace

BranchClasses::BranchClasses(Declarations& declared, const OmegaModel& model, const Tree& input, const Arrays& fixed,
                             const Settings& settings, NamedValues& values)
    : values_(values),
      tree_(root_branches_merge(input, model.branch_class) ? merge_root_branches(input) : input),
      branch_class_(tree_.size()),
      times_(tree_.size()),
      prior_(declared, settings, std::vector(tree_.size(), 1)) {
  const std::vector<int> matches = match_branches(input, tree_);
  for (int node = 1; node < input.size(); ++node) branch_class_[matches[node]] = model.branch_class[node];

  std::vector<std::vector<int>> nodes(std::ranges::max(branch_class_) + 1);
  for (int node = 1; node < tree_.size(); ++node) nodes[branch_class_[node]].push_back(node);
  for (int one = 0; one < model.branch_omegas; ++one) {
    const BoundedParameter& omega = model.parameters.scalars[one];
    if (fixed.contains(omega.name)) {
      values_[omega.name] = fixed.at(omega.name).front();
    } else {
      omegas_.push_back({{omega, settings}, std::move(nodes[one])});
    }
  }
  coordinates_.resize(omegas_.size());
  declared.hidden("branch_times", times_);
  declared.hidden("branch_log_omegas", coordinates_);
}

RateStatistic BranchClasses::prior_of_stretch() const {
  return {tree_.size() - 1.0, std::accumulate(times_.begin(), times_.end(), 0.0) / prior_.mean()};
}

void BranchClasses::refresh() {
  for (std::size_t one = 0; one < omegas_.size(); ++one)
    values_[omegas_[one].prior.parameter().name] = omegas_[one].prior.value(coordinates_[one]);
}

void BranchClasses::start(Stream& stream) {
  LengthPrior::start(times_, stream);
  for (std::size_t one = 0; one < omegas_.size(); ++one)
    coordinates_[one] = omegas_[one].prior.start_near(omegas_[one].prior.parameter().start, stream);
  refresh();
}

void BranchClasses::draw_from_prior(Stream& stream) {
  prior_.draw_mean(stream);
  prior_.draw_lengths(times_, stream);
  for (std::size_t one = 0; one < omegas_.size(); ++one) coordinates_[one] = omegas_[one].prior.draw(stream);
  refresh();
}

void BranchClasses::take_given_lengths(std::span<const double> mean_rates) {
  const std::vector<double> lengths = given_lengths(tree_, kCodonLengthUnit);
  for (int node = 1; node < tree_.size(); ++node) times_[node] = lengths[node] / mean_rates[branch_class_[node]];
}

void BranchClasses::stretch(double factor) {
  for (double& time : times_) time *= factor;
}

void BranchClasses::slide_nodes(const ClassedHistories& given, Histories& histories, Stream& stream) {
  const NodeSlides slides(histories.trees(), branch_class_);
  if (!slides.any()) return;
  const auto exit = [&](int site, int branch, int codon) {
    const int one = given.site_class[site];
    const double omega = given.classes.omegas[given.classes.sites[one].omega[branch_class_[branch]]];
    return given.classes.alpha(one) * given.rates.synonymous.exit[codon] +
           omega * given.rates.nonsynonymous.exit[codon];
  };
  slides.update(both_parts(branch_totals(given)), exit, prior_, histories, times_, stream);
}

void BranchClasses::update(std::vector<BranchTotals> branches, Stream& stream) {
  for (std::size_t one = 0; one < omegas_.size(); ++one)
    update_omega(omegas_[one], coordinates_[one], branches, stream);
  refresh();
  prior_.update(both_parts(branches), times_, /*lengths_are_free=*/true, stream);
}

// Omega moves with the times integrated out. Each time then follows it, and keeps its gamma variate.
void BranchClasses::update_omega(const FreeOmega& omega, double& coordinate, std::span<BranchTotals> branches,
                                 Stream& stream) {
  const double old = coordinate;
  const auto gamma_rate = [&](int node, double factor) {
    return branches[node].synonymous.exposure + factor * branches[node].nonsynonymous.exposure + 1 / prior_.mean();
  };
  double synonymous = 0;
  double nonsynonymous = 0;
  for (const int node : omega.nodes) {
    synonymous += branches[node].synonymous.events + 1;
    nonsynonymous += branches[node].nonsynonymous.events;
  }
  Metropolis chain(stream, [&] {
    double density = omega.prior.log_density(coordinate) + nonsynonymous * coordinate;
    const double factor = std::exp(coordinate - old);
    for (const int node : omega.nodes) {
      const double shape = branches[node].synonymous.events + branches[node].nonsynonymous.events + 1;
      density -= shape * std::log(gamma_rate(node, factor));
    }
    return density;
  });
  const double information =
      std::pow(omega.prior.parameter().prior.deviation, -2) + synonymous * nonsynonymous / (synonymous + nonsynonymous);
  // With few events the law is skewed and the guess is too wide, and steps of one size would stick near the mode.
  for (const double share : {1.0, 0.4, 0.7}) chain.shift(coordinate, share / std::sqrt(information));

  const double factor = std::exp(coordinate - old);
  for (const int node : omega.nodes) {
    times_[node] *= gamma_rate(node, 1) / gamma_rate(node, factor);
    branches[node].nonsynonymous.exposure *= factor;
  }
}

}  // namespace codonbayes
