#include "codonbayes/blocks/dating.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "clock_moves.hpp"
#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/phylo/mixture_simulation.hpp"
#include "dated_likelihood.hpp"
#include "fixed_rows.hpp"

namespace codonbayes {
namespace {

std::vector<Alignment> sites_by_partition(const Dataset& data) {
  if (data.partitions.empty()) return {data.alignment};
  std::vector<Alignment> parts;
  parts.reserve(data.partitions.size());
  for (const Partition& partition : data.partitions) parts.push_back(select_sites(data.alignment, partition.sites));
  return parts;
}

Declarations& with_dating_dimensions(Declarations& declared, const Dataset& data) {
  std::vector<std::string> labels;
  for (const Node& node : require_rooted(data).tree.nodes) labels.push_back(node.name);
  declared.dimension("node", std::exchange(labels, {}));
  for (const Partition& partition : data.partitions) labels.push_back(partition.name);
  if (labels.size() > 1) declared.dimension("partition", std::move(labels));
  return declared;
}

/// Each update runs the cheap moves against stand-ins for the likelihoods, and then tests the result on the exact ones.
class DatingSampler final : public DeclaredSampler {
 public:
  DatingSampler(DatingAnalysis analysis, const OpenRows& open, ChainKey key)
      : DeclaredSampler(analysis.fixed),
        analysis_(std::move(analysis)),
        key_(key),
        parts_(sites_by_partition(analysis_.data)),
        ages_(with_dating_dimensions(declared(), analysis_.data), analysis_.settings, tree(),
              analysis_.data.calibrations, /*keeps_unit=*/true),
        age_prior_(analysis_.settings, tree(), analysis_.data.calibrations),
        clock_(analysis_.settings, tree(), age_prior_.unit()),
        unrooted_(merge_root_branches(tree())),
        lengths_(tree().size()),
        parameters_(declare_clock(), analysis_, open, parts_, DatedLikelihood::length_count(unrooted_)),
        moves_(declared(), {tree(), ages_, age_prior_, clock_, coordinates(), proxies_}, partitions()) {
    declare_branch_values();
    if (!std::get<bool>(analysis_.settings.at("prior-only"))) declare_likelihood();
    declared().hidden("updates", {&updates_, 1});
    declared().hidden("tether", {&tether_, 1});
    declared().on_restore([this] { derive_lengths(); });
    declared().refuse_unknown_fixed();
  }

  void advance(Step step) override {
    constexpr int kUpdates = 4;
    Stream stream = Randomness(key_.seed, key_.chain, step.iteration).stream();
    if (state_.ages[0] == 0) start(stream);
    for (int turn = 0; turn < kUpdates; ++turn) update(step.adapting, stream);
    report();
  }

  void draw_from_prior(Stream& stream) {
    if (tree().has_lengths() && !ages_.are_calibrated()) {
      ages_.draw_from_prior(stream);
      std::ranges::copy(ages_.absolute(), state_.ages.begin());
    } else {
      std::ranges::copy(age_prior_.draw(stream), state_.ages.begin());
    }
    clock_.draw(state_, stream);
    parameters_.draw_from_prior(stream);
    moves_.attach(state_);
    report();
  }

  /// Takes the values that another sampler has drawn.
  void adopt(const DatingSampler& prior, Stream& stream) {
    restore(prior.checkpoint());
    start_proxies(stream);
  }

  void simulate_sites(Alignment& alignment, Randomness& random) const {
    for (int partition = 0; partition < partitions(); ++partition) {
      std::vector<double> lengths(tree().size());
      for (int node = 1; node < tree().size(); ++node)
        lengths[node] = duration(node) * std::exp(state_.log_rates[partition][node]);
      const NamedValues values = parameters_.values_at(partition, point_of(partition));
      const std::vector<Partition>& parts = analysis_.data.partitions;
      simulate_mixture(
          tree(), std::vector<int>(tree().size()), parameters_.model(partition).mixture(values, std::move(lengths)),
          random.family(), parts_[partition].sites, [&](int taxon, std::size_t site, int state) {
            alignment.at(taxon, parts.empty() ? site : parts[partition].sites[site]) = static_cast<Symbol>(state);
          });
    }
  }

  [[nodiscard]] Tree dated_tree() const {
    Tree dated = tree();
    for (int node = 1; node < dated.size(); ++node) dated.nodes[node].length = duration(node);
    return dated;
  }

 private:
  [[nodiscard]] const Tree& tree() const { return analysis_.data.tree; }
  [[nodiscard]] int partitions() const { return static_cast<int>(parts_.size()); }
  [[nodiscard]] double share_of(int partition) const {
    return static_cast<double>(parts_[partition].sites) / static_cast<double>(analysis_.data.alignment.sites);
  }
  [[nodiscard]] double duration(int node) const { return state_.ages[tree().nodes[node].parent] - state_.ages[node]; }

  [[nodiscard]] std::vector<int> coordinates() const {
    std::vector<int> places = match_branches(tree(), unrooted_);
    for (int& place : places) place = std::min(place, DatedLikelihood::length_count(unrooted_)) - 1;
    return places;
  }

  [[nodiscard]] std::string time_unit() const {
    if (ages_.are_calibrated()) return "unit of the calibrations";
    return ages_.are_free() ? "age of the root" : "unit of the tree";
  }

  Declarations& declare_clock() {
    state_ = {std::vector<double>(tree().size()), std::vector<double>(partitions()),
              std::vector<double>(clock_.is_relaxed() ? partitions() : 0), Values(partitions(), lengths_)};
    const auto by_partition = partitions() > 1 ? std::vector<std::string>{"partition"} : std::vector<std::string>();
    if (ages_.are_calibrated()) {
      declared().derived_scalar({"root_age", "age of the root", "that of the calibrations", {}, Monitor::kHeadline},
                                [this] { return state_.ages[0]; });
    }
    clock_.rates_are_free = declared().parameter(
        {"rate", clock_.is_autocorrelated() ? "rate of substitution at the root" : "mean rate of substitution",
         "per site and " + time_unit(), by_partition, Monitor::kHeadline},
        state_.rates, Domain::kPositive);
    if (clock_.is_relaxed()) {
      clock_.sigma2_is_free = declared().parameter(
          {"sigma2", "variance of the log rate", clock_.is_autocorrelated() ? "per " + time_unit() : "", by_partition,
           Monitor::kHeadline},
          state_.sigma2, Domain::kPositive);
    }
    declared().hidden("absolute_age", state_.ages);
    for (int partition = 0; partition < partitions(); ++partition)
      declared().hidden(fmt::format("log_rates{}", partition), state_.log_rates[partition]);
    return declared();
  }

  void declare_branch_values() {
    const std::string length_unit = "substitutions per site";
    declare_branches(declared(), tree(), lengths_, length_unit);
    declared().derived({"branch_length", "duration times rate, mean over sites", length_unit, {"branch"}},
                       [this] { return std::vector(lengths_.begin() + 1, lengths_.end()); });
    if (!clock_.is_relaxed()) return;
    const std::string unit = "per site and " + time_unit();
    declared().derived({"branch_rate", "rate of substitution, mean over sites", unit, {"branch"}, Monitor::kSupporting},
                       [this] {
                         std::vector<double> rates;
                         for (int node = 1; node < tree().size(); ++node)
                           rates.push_back(lengths_[node] / duration(node));
                         return rates;
                       });
    if (partitions() == 1) return;
    declared().derived({"partition_rate", "rate of substitution", unit, {"branch", "partition"}}, [this] {
      std::vector<double> rates;
      for (int node = 1; node < tree().size(); ++node) {
        for (const std::vector<double>& log_rates : state_.log_rates) rates.push_back(std::exp(log_rates[node]));
      }
      return rates;
    });
  }

  void declare_likelihood() {
    double cost = 0;
    for (int partition = 0; partition < partitions(); ++partition) {
      DatedLikelihood& likelihood =
          likelihoods_.emplace_back(unrooted_, parts_[partition], share_of(partition), parameters_, partition);
      proxies_.emplace_back(
          declared(), fmt::format("proxy{}", partition),
          [&likelihood](auto point, auto gradient) { return likelihood.evaluate(point, gradient); },
          parameters_.ceilings(), DatedLikelihood::length_count(unrooted_),
          // That of a Poisson count, at a length of about 0.1.
          4 * static_cast<double>(parts_[partition].sites));
      cost += likelihood.cost() / partitions();
    }
    // The sweeps should take about as long as the test, and can gain little once they have crossed the tether.
    constexpr double kCostOfSweep = 800;
    sweeps_ = std::clamp(static_cast<int>(cost / kCostOfSweep), sweeps_, 20);
    declared().derived_scalar({"lnL", "log-likelihood", "", {}, Monitor::kSupporting}, [this] {
      return std::accumulate(proxies_.begin(), proxies_.end(), 0.0,
                             [](double sum, const LikelihoodProxy& proxy) { return sum + proxy.log_likelihood(); });
    });
  }

  [[nodiscard]] std::vector<double> point_of(int partition) const {
    std::vector<double> point(parameters_.ceilings().size());
    moves_.write_point(partition, point);
    parameters_.write_point(partition, point);
    return point;
  }

  void start(Stream& stream) {
    ages_.start(stream);
    std::ranges::copy(ages_.absolute(), state_.ages.begin());
    clock_.start(state_, stream);
    parameters_.start(stream);
    start_proxies(stream);
  }

  void start_proxies(Stream& stream) {
    moves_.attach(state_);
    for (int partition = 0; partition < std::ssize(proxies_); ++partition)
      proxies_[partition].start(point_of(partition), stream);
  }

  void for_each_proxy(const std::function<void(int)>& work) {
    parallel_ranges(static_cast<int>(proxies_.size()), 1, [&](int partition, int) { work(partition); });
  }

  /// The curvature is measured ever more rarely, and at first only roughly.
  void learn(Stream& stream) {
    for (LikelihoodProxy& proxy : proxies_) proxy.observe(5 / (updates_ + 5));
    double due = 4;
    while (due < updates_) due *= 3;
    if (updates_ != 0 && updates_ != due) return;
    const StreamFamily streams({stream(), stream()}, 0, 0);
    for_each_proxy([&](int partition) {
      Stream own = streams.at(partition);
      proxies_[partition].learn(updates_ < 30 ? 1 : 20, own);
    });
  }

  void update(bool adapting, Stream& stream) {
    if (adapting) learn(stream);
    // Now and then a much tighter tether frees a chain from a place where the curvature is far from the usual.
    const double tether = tether_ * (stream.uniform() < 0.1 ? 8 : 1);
    for (LikelihoodProxy& proxy : proxies_) proxy.begin(tether, stream);

    const ClockState state_before = state_;
    const std::vector<double> ratios_before = parameters_.ratios;
    const double adaptation = adapting ? 1 / std::sqrt(updates_ + 2) : 0;
    moves_.attach(state_);
    for (int sweep = 0; sweep < sweeps_; ++sweep) {
      // A sweep in a random direction is reversible.
      const bool backwards = stream.uniform() < 0.5;
      if (backwards) parameters_.sweep(proxies_, backwards, adaptation, stream);
      moves_.sweep(backwards, adaptation, stream);
      if (!backwards) parameters_.sweep(proxies_, backwards, adaptation, stream);
    }
    if (!passes_test(adapting, stream)) {
      // Copies keep the addresses, which the declarations hold.
      state_ = state_before;
      parameters_.ratios = ratios_before;
    }
    parameters_.slide_along_ridges(proxies_, stream);
    if (adapting) ++updates_;
  }

  bool passes_test(bool adapting, Stream& stream) {
    std::vector<double> log_ratios(proxies_.size());
    for_each_proxy([&](int partition) { log_ratios[partition] = proxies_[partition].propose(point_of(partition)); });
    const double log_ratio = std::accumulate(log_ratios.begin(), log_ratios.end(), 0.0);
    const bool accepted = stream.accept(log_ratio);
    if (accepted) std::ranges::for_each(proxies_, &LikelihoodProxy::accept);
    if (!adapting) return accepted;

    // Far from the posterior the test fails however much the likelihood gains, so warm-up takes what is clearly better.
    double gain = -10;
    for (const LikelihoodProxy& proxy : proxies_)
      gain +=
          proxy.proposed_log_likelihood() - proxy.log_likelihood() - static_cast<double>(parameters_.ceilings().size());
    if (!accepted && gain > 0) {
      std::ranges::for_each(proxies_, &LikelihoodProxy::force);
      return true;
    }
    constexpr double kBestAcceptance = 0.65;
    constexpr double kLoosestTether = 0.5;  // Below it, moves grow little and fail more.
    const double chance = std::isnan(log_ratio) ? 0 : std::exp(std::min(log_ratio, 0.0));
    tether_ =
        std::clamp(tether_ * std::exp(2 * (kBestAcceptance - chance) / std::sqrt(updates_ + 4)), kLoosestTether, 1e4);
    return accepted;
  }

  void report() {
    ages_.root_age = state_.ages[0];
    for (int node = 0; node < tree().size(); ++node) ages_.relative[node] = state_.ages[node] / state_.ages[0];
    parameters_.report();
    derive_lengths();
  }

  void derive_lengths() {
    for (int node = 1; node < tree().size(); ++node) {
      double rate = 0;
      for (int partition = 0; partition < partitions(); ++partition)
        rate += share_of(partition) * std::exp(state_.log_rates[partition][node]);
      lengths_[node] = duration(node) * rate;
    }
  }

  DatingAnalysis analysis_;
  ChainKey key_;
  std::vector<Alignment> parts_;
  NodeAges ages_;  ///< What is reported of `state_.ages`.
  AgePrior age_prior_;
  ClockPrior clock_;
  Tree unrooted_;
  std::vector<double> lengths_;
  ClockState state_;
  SubstitutionParameters parameters_;
  std::deque<DatedLikelihood> likelihoods_;
  std::deque<LikelihoodProxy> proxies_;
  ClockMoves moves_;
  int sweeps_ = 4;
  double updates_ = 0;  ///< Of the warm-up.
  double tether_ = 1;
};

}  // namespace

std::vector<Option> dating_options() {
  std::vector<Option> options = NodeAges::options();
  for (const auto& more : {AgePrior::options(), ClockPrior::options(), SubstitutionParameters::options()})
    options.insert(options.end(), more.begin(), more.end());
  return options;
}

bool asks_for_dating(const Settings& settings) {
  const auto& clock = std::get<std::string>(settings.at("clock"));
  return clock == "global" || clock == "independent" || clock == "autocorrelated";
}

std::unique_ptr<Sampler> make_dating_sampler(DatingAnalysis analysis, ChainKey key) {
  const OpenRows open = arrange_fixed_rows(analysis);
  return std::make_unique<DatingSampler>(std::move(analysis), open, key);
}

std::unique_ptr<Sampler> simulate_dating(DatingAnalysis& analysis, std::uint64_t seed, Tree& dated) {
  Randomness random = Randomness::for_simulation(seed);
  Stream stream = random.stream();
  // There is nothing to observe frequencies in.
  if (analysis.model.frequencies == SequenceModel::Frequencies::kObserved)
    analysis.model.frequencies = SequenceModel::Frequencies::kEstimated;
  const OpenRows open = arrange_fixed_rows(analysis);
  DatingSampler prior(analysis, open, {});
  prior.draw_from_prior(stream);
  prior.simulate_sites(analysis.data.alignment, random);
  dated = prior.dated_tree();
  auto truth = std::make_unique<DatingSampler>(analysis, open, ChainKey{});
  truth->adopt(prior, stream);
  return truth;
}

// The patterns of each subtree, the likelihood's bounded work space, and each partition's state and curvature.
std::size_t dating_bytes_per_chain(const DatingAnalysis& analysis) {
  const std::size_t nodes = analysis.data.tree.nodes.size();
  const std::size_t cells = analysis.data.alignment.sites * nodes;
  const std::size_t row_bytes = analysis.model.rates.alphabet == Alphabet::kNucleotide ? 4 : 50;
  const std::size_t work = std::min<std::size_t>(row_bytes * cells * analysis.model.gamma_classes, 100'000'000);
  return 3 * cells + work + 3000 * nodes * std::max<std::size_t>(analysis.data.partitions.size(), 1);
}

}  // namespace codonbayes
