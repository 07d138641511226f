#include "partition_prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/moves.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

struct Concentration {
  Concentration(Declarations& declared, const Settings& settings)
      : prior_mean(std::get<double>(settings.at("prior-dp-concentration-mean"))),
        value(prior_mean),
        is_free(declared.parameter(
            {"dp_concentration", "concentration of the Dirichlet process", "", {}, Monitor::kSupporting}, {&value, 1},
            Domain::kPositive)) {}

  void draw_from_prior(Stream& stream) {
    if (is_free) value = prior_mean * stream.exponential();
  }

  double prior_mean;
  double value;
  bool is_free;
};

/// Given the partition, the random measure is a normalised gamma process: an occupied component weighs Gamma(size), and
/// the weights of the infinitely many others are a Poisson process of intensity concentration * exp(-w) / w. Only
/// finitely many weigh more than a threshold. Moving the sites of those among those is an exact Gibbs step, and no site
/// waits long for a weight that lets it move.
class DirichletProcess final : public PartitionPrior {
 public:
  DirichletProcess(Declarations& declared, const Settings& settings) : concentration_(declared, settings) {}

  int start(int components) override { return components; }

  std::vector<int> draw_from_prior(int sites, Stream& stream) override {
    concentration_.draw_from_prior(stream);
    std::vector<int> allocation;
    for (int site = 0, components = 0; site < sites; ++site) {
      const double seat = stream.uniform() * (site + concentration_.value);
      allocation.push_back(seat < site ? allocation[static_cast<int>(seat)] : components++);
    }
    return allocation;
  }

  std::vector<float> draw_candidates(std::span<const int> sizes, Stream& stream) override {
    constexpr double kThreshold = 0.3;
    if (concentration_.is_free) update_concentration(sizes, stream);
    // A weight and a size hold each other back, so a weight that is at hand is overrelaxed.
    const bool is_fresh = weights_.empty();
    weights_.resize(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i)
      weights_[i] = is_fresh ? stream.gamma(sizes[i]) : overrelax_gamma(weights_[i], sizes[i], stream);
    // Thinning of the intensity concentration * exp(-w) / threshold.
    for (int left = stream.poisson(concentration_.value * std::exp(-kThreshold) / kThreshold); left > 0; --left) {
      const double weight = kThreshold + stream.exponential();
      if (stream.uniform() * weight < kThreshold) weights_.push_back(weight);
    }
    std::vector<float> log_weights(weights_.size());
    std::ranges::transform(weights_, log_weights.begin(), [](double weight) {
      return weight > kThreshold ? static_cast<float>(std::log(weight)) : kClosed;
    });
    return log_weights;
  }

  void keep(std::span<const int> candidates) override {
    if (weights_.empty()) return;
    std::vector<double> kept(candidates.size());
    std::ranges::transform(candidates, kept.begin(), [&](int candidate) { return weights_[candidate]; });
    weights_ = std::move(kept);
  }

  void forget_weights() override { weights_.clear(); }

 private:
  // The likelihood is c^components * Gamma(c) / Gamma(c + sites), which is the margin of a Beta(c, sites) variable
  // given which c is gamma (after Escobar and West 1995).
  void update_concentration(std::span<const int> sizes, Stream& stream) {
    const std::array logs{stream.log_gamma(concentration_.value),
                          stream.log_gamma(std::accumulate(sizes.begin(), sizes.end(), 0))};
    const double log_beta = logs[0] - log_sum_exp(logs);
    concentration_.value =
        stream.gamma(1.0 + static_cast<double>(sizes.size())) / (1 / concentration_.prior_mean - log_beta);
  }

  Concentration concentration_;
  std::vector<double> weights_;  ///< Of the last candidates, or of those that were kept.
};

/// Stick-breaking with a fixed number of pieces, of which the last takes the rest.
class CutStickBreaking final : public PartitionPrior {
 public:
  CutStickBreaking(Declarations& declared, const Settings& settings, int pieces)
      : concentration_(declared, settings), order_(pieces) {
    std::iota(order_.begin(), order_.end(), 0);
    declared.hidden(
        "stick_order", [this] { return vector_of<double>(order_); },
        [this](const std::vector<double>& saved) { order_ = vector_of<int>(saved); });
  }

  int start(int components) override { return std::min(components, static_cast<int>(order_.size())); }

  std::vector<int> draw_from_prior(int sites, Stream& stream) override {
    concentration_.draw_from_prior(stream);
    std::shuffle(order_.begin(), order_.end(), stream);  // It matters where the candidates are given profiles.
    std::vector<float> weights = draw_log_weights(std::vector<int>(order_.size()), stream);
    for (float& weight : weights) weight = std::exp(weight);
    std::vector<int> allocation(sites);
    for (int& candidate : allocation) candidate = stream.pick(weights);
    return allocation;
  }

  std::vector<float> draw_candidates(std::span<const int> occupied_sizes, Stream& stream) override {
    std::vector<int> sizes(occupied_sizes.begin(), occupied_sizes.end());
    sizes.resize(order_.size());
    Metropolis chain(stream, [&] { return log_density(sizes); });
    const int pieces = static_cast<int>(order_.size());
    for (int move = 0; move < 2 && concentration_.is_free; ++move) {
      chain.scale(concentration_.value, 1 / std::sqrt(1.0 + static_cast<double>(occupied_sizes.size()) / 2));
    }
    for (int move = 0; move < 8; ++move) {
      int& first = order_[stream.below(pieces)];
      int& second = order_[move == 0 ? pieces - 1 : stream.below(pieces)];
      std::swap(first, second);
      if (!chain.accept(0)) std::swap(first, second);
    }
    return draw_log_weights(sizes, stream);
  }

  void keep(std::span<const int> candidates) override {
    std::vector<int> renamed(order_.size(), -1);
    int next = 0;
    for (const int candidate : candidates) renamed[candidate] = next++;
    for (int& candidate : order_) candidate = renamed[candidate] >= 0 ? renamed[candidate] : next++;
  }

 private:
  // With the weights integrated out, the beta functions of the pieces telescope to
  // Gamma(c + last) / Gamma(c + sites) * product over the other pieces of c * size! / (c + sites from there on).
  [[nodiscard]] double log_density(std::span<const int> sizes) const {
    const double c = concentration_.value;
    int rest = sizes[order_.back()];
    const double last = log_gamma_function(c + rest) - log_gamma_function(1 + rest);
    LogProduct pieces;
    for (auto piece = order_.rbegin() + 1; piece != order_.rend(); ++piece) {
      rest += sizes[*piece];
      pieces.multiply(c / (c + rest));
    }
    return last + pieces.log() - log_gamma_function(c + rest) - c / concentration_.prior_mean;
  }

  [[nodiscard]] std::vector<float> draw_log_weights(std::span<const int> sizes, Stream& stream) const {
    std::vector<float> log_weights(order_.size());
    int rest = std::accumulate(sizes.begin(), sizes.end(), 0);
    double log_left = 0;
    for (const int candidate : std::span(order_).first(order_.size() - 1)) {
      rest -= sizes[candidate];
      const std::array parts{stream.log_gamma(1 + sizes[candidate]), stream.log_gamma(concentration_.value + rest)};
      log_left -= log_sum_exp(parts);
      log_weights[candidate] = static_cast<float>(log_left + parts[0]);
      log_left += parts[1];
    }
    log_weights[order_.back()] = static_cast<float>(log_left);
    return log_weights;
  }

  Concentration concentration_;
  std::vector<int> order_;  ///< The candidate at each piece of the stick. The occupied ones have the lowest numbers.
};

}  // namespace

std::vector<Option> PartitionPrior::options() {
  return {
      {"max-components", 0L, "cut the Dirichlet process at this many components; 0 leaves it uncut", 0, 10'000},
      {"prior-dp-concentration-mean", 10.0, "mean of the exponential prior on the Dirichlet process's concentration",
       1e-3, 1e3},
  };
}

std::vector<int> PartitionPrior::keep_occupied(std::span<int> allocation) {
  std::vector<int> component(*std::ranges::max_element(allocation) + 1);
  for (const int candidate : allocation) component[candidate] = 1;
  std::vector<int> kept;
  for (int candidate = 0; candidate < std::ssize(component); ++candidate) {
    if (component[candidate] == 0) continue;
    component[candidate] = static_cast<int>(kept.size());
    kept.push_back(candidate);
  }
  for (int& candidate : allocation) candidate = component[candidate];
  keep(kept);
  return kept;
}

std::unique_ptr<PartitionPrior> PartitionPrior::make(Declarations& declared, const Settings& settings) {
  const auto pieces = static_cast<int>(std::get<long>(settings.at("max-components")));
  if (pieces == 0) return std::make_unique<DirichletProcess>(declared, settings);
  return std::make_unique<CutStickBreaking>(declared, settings, pieces);
}

}  // namespace codonbayes
