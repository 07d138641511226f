#include "codonbayes/phylo/pairwise.hpp"

#include <algorithm>
#include <utility>

#include "codonbayes/numeric/parallel.hpp"
#include "pair_counting.hpp"
#include "pair_likelihood.hpp"

namespace codonbayes {

class PairwiseDistances::Methods {
 public:
  Methods(const Alignment& alignment, const GeneticCode& code, PairwiseOptions options)
      : alignment_(alignment), options_(std::move(options)), graph_(code), counting_(graph_) {
    if (std::ranges::count(options_.methods, PairMethod::kYn00) > 0) kappa_ = mean_kappa();
  }

  [[nodiscard]] std::vector<PairEstimate> between(std::size_t first, std::size_t second) const {
    const CodonPairs pairs(alignment_, first, second);
    std::vector<PairEstimate> estimates(options_.methods.size(), {.status = PairStatus::kUndefined});
    if (pairs.codons == 0) return estimates;
    const PairTally tally = counting_.tally(pairs);
    std::ranges::transform(options_.methods, estimates.begin(), [&](PairMethod method) {
      PairEstimate estimate = by_method(method, pairs, tally);
      estimate.codons = static_cast<std::size_t>(pairs.codons);
      if (std::isfinite(estimate.ds)) estimate.omega = estimate.dn / estimate.ds;
      estimate.status = std::max(estimate.status, status_of(estimate, /*has_dn=*/method != PairMethod::kFourfold));
      if (estimate.status > PairStatus::kNearlySaturated) keep_only_reliable(estimate);
      return estimate;
    });
    return estimates;
  }

 private:
  static PairStatus status_of(const PairEstimate& estimate, bool has_dn) {
    if (estimate.synonymous_sites == 0 || estimate.nonsynonymous_sites == 0) return PairStatus::kUndefined;
    if (!std::isfinite(estimate.ds) || (has_dn && !std::isfinite(estimate.dn))) return PairStatus::kSaturated;
    const bool is_far = estimate.ds > kNearlySaturated || estimate.dn > kNearlySaturated;
    return is_far ? PairStatus::kNearlySaturated : PairStatus::kOk;
  }

  /// The status of such a pair cannot also warn of a far dN. Where dN is what saturates, the codons are as good as
  /// unrelated, and which differences are synonymous is chance.
  static void keep_only_reliable(PairEstimate& estimate) {
    estimate.ds = estimate.ds_error = estimate.omega = NAN;
    if (estimate.dn > kNearlySaturated) estimate.dn = estimate.dn_error = NAN;
  }

  [[nodiscard]] double mean_kappa() const {
    const std::size_t taxa = alignment_.taxa.size();
    std::vector<std::pair<double, double>> sums(taxa);  // Of kappa, and of pairs.
    parallel_for(taxa, [&](std::size_t second) {
      for (std::size_t first = 0; first < second; ++first) {
        const CodonPairs pairs(alignment_, first, second);
        if (pairs.codons == 0) continue;
        sums[second].first += PairCounting::yn00_kappa(counting_.tally(pairs));
        ++sums[second].second;
      }
    });
    double kappas = 0;
    double count = 0;
    for (const auto& [kappa, pairs] : sums) {
      kappas += kappa;
      count += pairs;
    }
    return kappas / count;
  }

  [[nodiscard]] PairEstimate by_method(PairMethod method, const CodonPairs& pairs, const PairTally& tally) const {
    switch (method) {
      case PairMethod::kNg86:
        return PairCounting::ng86(tally, pairs.codons);
      case PairMethod::kLwl85:
      case PairMethod::kLwl85m:
        return PairCounting::lwl85(tally, /*modified=*/method == PairMethod::kLwl85m);
      case PairMethod::kLpb93:
        return PairCounting::lpb93(tally);
      case PairMethod::kYn00:
        return counting_.yn00(pairs, tally, kappa_);
      case PairMethod::kFourfold:
        return PairCounting::fourfold(tally);
      case PairMethod::kLikelihood:
        break;
    }
    const double own_kappa = options_.kappa.value_or(std::clamp(PairCounting::yn00_kappa(tally), 1.0, 20.0));
    return fit_pair(graph_, pairs, options_, counting_.yn00(pairs, tally, own_kappa));
  }

  const Alignment& alignment_;
  PairwiseOptions options_;
  CodonGraph graph_;
  PairCounting counting_;
  double kappa_ = NAN;
};

PairwiseDistances::PairwiseDistances(const Alignment& alignment, const GeneticCode& code, PairwiseOptions options)
    : methods_(std::make_unique<Methods>(alignment, code, std::move(options))) {}

PairwiseDistances::~PairwiseDistances() = default;

std::vector<PairEstimate> PairwiseDistances::between(std::size_t first, std::size_t second) const {
  return methods_->between(first, second);
}

}  // namespace codonbayes
