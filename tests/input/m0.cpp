#include "m0.hpp"

#include <Eigen/Core>
#include <bit>

namespace codonbayes {
namespace {

Eigen::MatrixXd rate_matrix(const GeneticCode& code) {
  Eigen::MatrixXd rates = Eigen::MatrixXd::Zero(kCodons, kCodons);
  for (int from = 0; from < kCodons; ++from) {
    for (const int shift : {0, 2, 4}) {
      for (const int change : {1, 2, 3}) {  // In the order ACGT, a transition flips the high bit.
        const int to = from ^ (change << shift);
        if (code.is_stop(from) || code.is_stop(to)) continue;
        rates(from, to) = (change == 2 ? 2.0 : 1.0) * (code.amino_acid(from) == code.amino_acid(to) ? 1.0 : 0.4);
        rates(from, from) -= rates(from, to);
      }
    }
  }
  return rates / (-rates.trace() / std::popcount(code.sense_codons()));
}

/// Taylor's series, which for these short branches is exact to rounding and keeps tiny entries positive.
Eigen::MatrixXd exponential_times(const Eigen::MatrixXd& exponent, Eigen::MatrixXd term) {
  Eigen::MatrixXd sum = term;
  for (int order = 1; order <= 25; ++order) {
    term = exponent * term / order;
    sum += term;
  }
  return sum;
}

}  // namespace

double m0_log_likelihood(const Dataset& data) {
  const Eigen::MatrixXd rates = rate_matrix(data.code);
  const auto sites = static_cast<Eigen::Index>(data.alignment.sites);
  std::vector<Eigen::MatrixXd> partials(data.tree.nodes.size(), Eigen::MatrixXd::Ones(kCodons, sites));
  for (int node = data.tree.size() - 1; node > 0; --node) {
    const Node& current = data.tree.nodes[node];
    for (Eigen::Index site = 0; site < sites && data.tree.is_tip(node); ++site) {
      const CodonSet codons = data.alignment.codons(data.alignment.at(current.taxon, site), data.code);
      for (int codon = 0; codon < kCodons; ++codon)
        partials[node](codon, site) = static_cast<double>(codons >> codon & 1);
    }
    partials[current.parent].array() *= exponential_times(rates * current.length.value_or(0.1), partials[node]).array();
  }
  // Stops have no probability at any tip, so they add nothing at the root.
  return (partials[0].colwise().sum() / std::popcount(data.code.sense_codons())).array().log().sum();
}

}  // namespace codonbayes
