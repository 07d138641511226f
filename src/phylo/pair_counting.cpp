#include "pair_counting.hpp"

#include <algorithm>
#include <numeric>

namespace codonbayes {
namespace {

/// As in the program yn00, which these two also follow.
constexpr double kKappaWithoutEstimate = 4.6;
constexpr double kLargestPairKappa = 999;

constexpr std::array kPositionMasks{48, 12, 3};

/// A and G differ in the higher bit alone, and so do C and T.
bool is_transition_between(int codon, int neighbour) { return ((codon ^ neighbour) & 0b010101) == 0; }

int base_under(int codon, int mask) { return (codon & mask) / (mask / 3); }

void add_differences(SiteDifferences& sum, const SiteDifferences& term, double weight) {
  sum.sites += weight * term.sites;
  sum.transitions += weight * term.transitions;
  sum.transversions += weight * term.transversions;
  for (int base = 0; base < kNucleotides; ++base) sum.bases[base] += weight * term.bases[base];
}

/// One position of two codons.
SiteDifferences one_site(int first, int second, int mask) {
  SiteDifferences site{.sites = 1};
  if (((first ^ second) & mask) != 0)
    ++(is_transition_between(first & mask, second & mask) ? site.transitions : site.transversions);
  ++site.bases[base_under(first, mask)];
  ++site.bases[base_under(second, mask)];
  return site;
}

/// How many of the three changes at a position give that amino acid.
int changes_to(int amino_acid, int codon, int mask, const GeneticCode& code) {
  int count = 0;
  for (int change = 1; change < kNucleotides; ++change)
    count += static_cast<int>(code.amino_acid(codon ^ change * (mask / 3)) == amino_acid);
  return count;
}

void tally_paths(int first, int second, const GeneticCode& code, PairTally& tally) {
  std::vector<int> order;
  for (auto mask = kPositionMasks.rbegin(); mask != kPositionMasks.rend(); ++mask) {
    if (((first ^ second) & *mask) != 0) order.push_back(*mask);
  }
  std::array<SiteDifferences, 2> sums;  // Non-synonymous and synonymous.
  double paths = 0;
  do {
    std::array<SiteDifferences, 2> with_path = sums;
    int codon = first;
    for (const int mask : order) {
      const int next = codon ^ ((first ^ second) & mask);
      if (code.is_stop(next)) break;
      SiteDifferences& kind = with_path[code.amino_acid(next) == code.amino_acid(codon) ? 1 : 0];
      ++(is_transition_between(codon, next) ? kind.transitions : kind.transversions);
      codon = next;
    }
    if (codon != second) continue;
    sums = with_path;
    ++paths;
  } while (std::ranges::next_permutation(order).found);

  if (paths > 0) {
    add_differences(tally.nonsynonymous, sums[0], 1 / paths);
    add_differences(tally.synonymous, sums[1], 1 / paths);
    return;
  }
  // Stops can bar every path, as in the mitochondrial codes. The papers are silent, so these are PAML's conventions.
  tally.nonsynonymous.transitions = 0.5;
  tally.nonsynonymous.transversions = static_cast<double>(order.size()) - 0.5;
  tally.granted = order.size() == 3 ? 1 : 0;
}

PairTally tally_of_codons(int first, int second, const GeneticCode& code) {
  PairTally tally;
  tally_paths(first, second, code, tally);
  for (const int mask : kPositionMasks) {
    const SiteDifferences site = one_site(first, second, mask);
    int all_silent = 0;
    for (const int codon : {first, second}) {
      const int silent = changes_to(code.amino_acid(codon), codon, mask, code);
      tally.synonymous.sites += silent / 6.0;
      tally.nonsynonymous.sites += (3 - silent - changes_to(GeneticCode::kStop, codon, mask, code)) / 6.0;
      add_differences(tally.by_degeneracy[(silent + 1) / 2], site, 0.5);
      all_silent += silent;
    }
    const bool fourfold = all_silent == 6 && mask == kPositionMasks.back();
    if (fourfold && (first | mask) == (second | mask)) tally.fourfold = site;
    if (all_silent == 0 || (fourfold && code.amino_acid(first) == code.amino_acid(second))) {
      BasePairs& pairs = tally.for_kappa[fourfold ? 1 : 0];
      pairs[base_under(first, mask)][base_under(second, mask)] += 0.5;
      pairs[base_under(second, mask)][base_under(first, mask)] += 0.5;
    }
  }
  return tally;
}

/// Kimura's distance at one kind of site, in its two parts. Where there is no such site, both are 0.
struct KimuraParts {
  explicit KimuraParts(const SiteDifferences& seen) : sites(seen.sites) {
    if (sites == 0) return;
    transversions = std::log(sites / (sites - 2 * seen.transversions)) / 2;
    transitions = std::log(sites / (sites - 2 * seen.transitions - seen.transversions)) / 2 - transversions / 2;
  }
  [[nodiscard]] double both() const { return transitions + transversions; }

  double sites;
  double transitions = 0;
  double transversions = 0;
};

/// Kimura's transitions can be a little below 0. NaN stays.
double not_negative(double distance) { return distance < 0 && std::isfinite(distance) ? 0 : distance; }

/// F84 or, where that fails, the next simpler distance.
NucleotideDistance yn00_distance(const SiteDifferences& seen, PairStatus& status) {
  if (seen.transversions > 0) {
    if (has_bases_for_f84(seen)) {
      if (const NucleotideDistance f84 = f84_distance(seen); std::isfinite(f84.value)) return f84;
      status = PairStatus::kNearlySaturated;
    }
    if (const NucleotideDistance k80 = k80_distance(seen); std::isfinite(k80.value)) return k80;
    status = PairStatus::kNearlySaturated;
  }
  return jc69_distance(seen);
}

void set_distances(const NucleotideDistance& dn, const NucleotideDistance& ds, PairEstimate& estimate) {
  estimate.dn = dn.value;
  estimate.dn_error = dn.error;
  estimate.ds = ds.value;
  estimate.ds_error = ds.error;
}

}  // namespace

PairCounting::PairCounting(const CodonGraph& graph) : graph_(graph), of_codons_(std::size_t{kCodons} * kCodons) {
  const GeneticCode& code = graph.code();
  for (int first = 0; first < kCodons; ++first) {
    for (int second = 0; second < kCodons; ++second) {
      if (!code.is_stop(first) && !code.is_stop(second))
        of_codons_[first * kCodons + second] = tally_of_codons(first, second, code);
    }
  }
}

PairTally PairCounting::tally(const CodonPairs& pairs) const {
  PairTally sum;
  for (const auto [first, second, count] : pairs.cells) {
    const PairTally& one = of_codons_[first * kCodons + second];
    add_differences(sum.synonymous, one.synonymous, count);
    add_differences(sum.nonsynonymous, one.nonsynonymous, count);
    sum.granted += count * one.granted;
    for (std::size_t kind = 0; kind < sum.by_degeneracy.size(); ++kind)
      add_differences(sum.by_degeneracy[kind], one.by_degeneracy[kind], count);
    add_differences(sum.fourfold, one.fourfold, count);
    for (const int kind : {0, 1}) {
      for (int from = 0; from < kNucleotides; ++from) {
        for (int to = 0; to < kNucleotides; ++to)
          sum.for_kappa[kind][from][to] += count * one.for_kappa[kind][from][to];
      }
    }
  }
  return sum;
}

PairEstimate PairCounting::ng86(const PairTally& tally, double codons) {
  SiteDifferences synonymous = tally.synonymous;
  SiteDifferences nonsynonymous = tally.nonsynonymous;
  synonymous.transversions += tally.granted;
  nonsynonymous.transversions -= tally.granted;
  // Changes to stops are neither kind, and the rest share all three sites of a codon.
  const double scale = 3 * codons / (synonymous.sites + nonsynonymous.sites);
  synonymous.sites *= scale;
  nonsynonymous.sites *= scale;
  PairEstimate estimate{.nonsynonymous_sites = nonsynonymous.sites, .synonymous_sites = synonymous.sites};
  set_distances(jc69_distance(nonsynonymous), jc69_distance(synonymous), estimate);
  return estimate;
}

PairEstimate PairCounting::lwl85(const PairTally& tally, bool modified) {
  const KimuraParts zero(tally.by_degeneracy[0]);
  const KimuraParts two(tally.by_degeneracy[1]);
  const KimuraParts four(tally.by_degeneracy[2]);
  const double share = modified && four.both() != 0 ? four.transitions / four.both() : 1.0 / 3;
  const double synonymous = not_negative(share * two.sites + four.sites);
  const double nonsynonymous = (1 - share) * two.sites + zero.sites;
  return {.dn = not_negative((two.sites * two.transversions + zero.sites * zero.both()) / nonsynonymous),
          .ds = not_negative((two.sites * two.transitions + four.sites * four.both()) / synonymous),
          .nonsynonymous_sites = nonsynonymous,
          .synonymous_sites = synonymous};
}

PairEstimate PairCounting::lpb93(const PairTally& tally) {
  const KimuraParts zero(tally.by_degeneracy[0]);
  const KimuraParts two(tally.by_degeneracy[1]);
  const KimuraParts four(tally.by_degeneracy[2]);
  const double dn =
      zero.transitions + (zero.sites * zero.transversions + two.sites * two.transversions) / (zero.sites + two.sites);
  if (four.sites == 0) return {.dn = not_negative(dn), .status = PairStatus::kUndefined};
  const double ds =
      four.transversions + (two.sites * two.transitions + four.sites * four.transitions) / (two.sites + four.sites);
  return {.dn = not_negative(dn), .ds = not_negative(ds)};
}

PairEstimate PairCounting::fourfold(const PairTally& tally) {
  const SiteDifferences& seen = tally.fourfold;
  const NucleotideDistance distance = has_bases_for_f84(seen) ? f84_distance(seen) : k80_distance(seen);
  return {.ds = distance.value, .kappa = distance.kappa, .ds_error = distance.error, .synonymous_sites = seen.sites};
}

double PairCounting::yn00_kappa(const PairTally& tally) {
  double sum = 0;
  double sites = 0;
  for (const BasePairs& pairs : tally.for_kappa) {
    SiteDifferences shares{.sites = 1};
    for (int base = 0; base < kNucleotides; ++base)
      shares.bases[base] = std::accumulate(pairs[base].begin(), pairs[base].end(), 0.0);
    const double count = std::accumulate(shares.bases.begin(), shares.bases.end(), 0.0);
    // At the very limit of K80, rounding decides whether a pair has a kappa. These sums round as PAML's do, since that
    // one pair would otherwise move the mean, and with it every estimate, away from the values that people know.
    double alike = 0;
    for (const int base : {3, 1, 0, 2}) alike += pairs[base][base] / count;
    shares.transitions = 2 * (pairs[1][3] / count + pairs[0][2] / count);
    shares.transversions = 1 - alike - shares.transitions;
    if (!(shares.transversions * count > 0.5)) continue;
    PairStatus ignored = PairStatus::kOk;
    const double kappa = yn00_distance(shares, ignored).kappa;
    if (!(kappa > 0)) continue;
    sum += count * std::min(kappa, kLargestPairKappa);
    sites += count;
  }
  return sites > 0 ? sum / sites : kKappaWithoutEstimate;
}

PairEstimate PairCounting::yn00(const CodonPairs& pairs, const PairTally& tally, double kappa) const {
  const CodonVector<double> frequencies = pairs.frequencies(PairFrequencies::kF3x4, graph_.code());
  std::array seen{tally.synonymous, tally.nonsynonymous};
  const std::array edges{graph_.synonymous_edges(), graph_.nonsynonymous_edges()};
  for (SiteDifferences& kind : seen) kind.sites = 0;
  for (const std::array<double, kCodons>& usage : pairs.usage) {
    // A sequence's sites are shared among the kinds as its mutations are, and so are the bases at those sites.
    std::array<std::array<double, kNucleotides>, 2> flows{};
    std::array<double, 2> totals{};
    for (std::size_t kind = 0; kind < seen.size(); ++kind) {
      for (const CodonGraph::Edge& edge : edges[kind]) {
        const int target = edge.codon ^ kMoveMasks[edge.move];
        flows[kind][edge.nucleotides / kNucleotides] +=
            usage[edge.codon] * frequencies[target] * (is_transition_between(edge.codon, target) ? kappa : 1);
      }
      totals[kind] = std::accumulate(flows[kind].begin(), flows[kind].end(), 0.0);
    }
    for (std::size_t kind = 0; kind < seen.size(); ++kind) {
      if (totals[kind] == 0) continue;
      seen[kind].sites += 1.5 * pairs.codons * totals[kind] / (totals[0] + totals[1]);
      for (int base = 0; base < kNucleotides; ++base) seen[kind].bases[base] += flows[kind][base] / totals[kind];
    }
  }
  PairEstimate estimate{.kappa = kappa, .nonsynonymous_sites = seen[1].sites, .synonymous_sites = seen[0].sites};
  const NucleotideDistance dn = yn00_distance(seen[1], estimate.status);
  const bool dn_is_fallback = estimate.status != PairStatus::kOk;
  set_distances(dn, yn00_distance(seen[0], estimate.status), estimate);
  // A fallback understates its distance, and the status of a saturated pair cannot say so.
  if (dn_is_fallback && !std::isfinite(estimate.ds)) estimate.dn = estimate.dn_error = NAN;
  estimate.length = (estimate.ds * seen[0].sites + estimate.dn * seen[1].sites) / pairs.codons;
  return estimate;
}

}  // namespace codonbayes
