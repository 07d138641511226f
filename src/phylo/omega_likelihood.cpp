#include "codonbayes/phylo/omega_likelihood.hpp"

#include <algorithm>

#include "codonbayes/numeric/dot.hpp"

namespace codonbayes {
namespace {

std::vector<int> possible_codons(const CodonVector<double>& frequencies) {
  std::vector<int> codons;
  for (int codon = 0; codon < kCodons; ++codon) {
    if (frequencies[codon] > 0) codons.push_back(codon);
  }
  return codons;
}

}  // namespace

double OmegaGradient::along(const NeutralRates& values) const {
  double sum = dot(rates.frequencies, values.frequencies);
  for (int move = 0; move < kMoves; ++move) {
    sum += dot(rates.synonymous.move[move], values.synonymous.move[move]) +
           dot(rates.nonsynonymous.move[move], values.nonsynonymous.move[move]);
  }
  return sum;
}

double OmegaGradient::along(const ClassTable& values) const {
  double sum = dot(omegas, values.omegas) + dot(alphas, values.alphas);
  for (std::size_t one = 0; one < weights.size(); ++one) sum += weights[one] * values.sites[one].weight;
  return sum;
}

OmegaLikelihood::OmegaLikelihood(const Tree& tree, const std::vector<int>& branch_class, const Alignment& alignment,
                                 const GeneticCode& code, const OmegaProcess& first, double share)
    : codons_(possible_codons(first.rates.frequencies)),
      dense_(tree, branch_class, alignment, symbol_rows(alignment, code, codons_),
             static_cast<int>(first.classes.sites.size()), share) {
  for (int from = 0; from < std::ssize(codons_); ++from) {
    for (int move = 0; move < kMoves; ++move) {
      const auto to = std::ranges::find(codons_, codons_[from] ^ kMoveMasks[move]);
      if (to != codons_.end()) edges_.push_back({from, static_cast<int>(to - codons_.begin()), move});
    }
  }
}

DenseMixture OmegaLikelihood::as_dense(const OmegaProcess& process) const {
  DenseMixture mixture;
  mixture.lengths = process.times;
  for (const int codon : codons_) mixture.frequencies.push_back(process.rates.frequencies[codon]);
  for (std::size_t place = 0; place < process.classes.omegas.size(); ++place) {
    const RateTable table = process.classes.rates_at(process.rates, place);
    DoubleMatrix& generator = mixture.generators.emplace_back(std::ssize(codons_), std::ssize(codons_));
    for (const auto [from, to, move] : edges_) {
      generator[from][to] = table.move[move][codons_[from]];
      generator[from][from] -= generator[from][to];
    }
  }
  for (const auto& [weight, omega] : process.classes.sites) {
    mixture.weights.push_back(weight);
    mixture.generator_of.push_back(omega);
  }
  return mixture;
}

double OmegaLikelihood::log_likelihood(const OmegaProcess& process, OmegaGradient* gradient, Arithmetic arithmetic) {
  if (gradient == nullptr) return dense_.log_likelihood(as_dense(process), nullptr, arithmetic);
  DenseGradient dense;
  const double value = dense_.log_likelihood(as_dense(process), &dense, arithmetic);

  const std::vector<double>& omegas = process.classes.omegas;
  *gradient = {{},
               std::vector<double>(omegas.size()),
               std::vector<double>(process.classes.alphas.size()),
               std::move(dense.weights),
               std::move(dense.lengths)};
  for (std::size_t state = 0; state < codons_.size(); ++state)
    gradient->rates.frequencies[codons_[state]] = dense.frequencies[state];
  for (std::size_t place = 0; place < omegas.size(); ++place) {
    const DoubleMatrix& by_entry = dense.generators[place];
    for (const auto [from, to, move] : edges_) {
      const double by_rate = by_entry[from][to] - by_entry[from][from];
      const int codon = codons_[from];
      gradient->rates.synonymous.move[move][codon] += by_rate * process.classes.alpha(place);
      gradient->alphas[place % gradient->alphas.size()] += by_rate * process.rates.synonymous.move[move][codon];
      gradient->rates.nonsynonymous.move[move][codon] += by_rate * omegas[place];
      gradient->omegas[place] += by_rate * process.rates.nonsynonymous.move[move][codon];
    }
  }
  return value;
}

DoubleMatrix OmegaLikelihood::class_log_likelihoods(const OmegaProcess& process) const {
  return dense_.class_log_likelihoods(as_dense(process));
}

std::vector<ExpectedSubstitutions> OmegaLikelihood::expected_substitutions(const OmegaProcess& process) const {
  const int states = static_cast<int>(codons_.size());
  std::vector kinds(2, DoubleMatrix(states, states));
  for (const auto [from, to, move] : edges_)
    kinds[process.rates.synonymous.move[move][codons_[from]] > 0 ? 0 : 1][from][to] = 1;
  const DoubleMatrix changes = dense_.expected_changes(as_dense(process), kinds);
  std::vector<ExpectedSubstitutions> expected(changes.columns());
  for (int pattern = 0; pattern < changes.columns(); ++pattern)
    expected[pattern] = {changes[0][pattern], changes[1][pattern]};
  return expected;
}

}  // namespace codonbayes
