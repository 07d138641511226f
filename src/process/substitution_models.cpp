#include "codonbayes/process/substitution_models.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/process/neutral_rates.hpp"
#include "published_matrices.hpp"

namespace codonbayes {
namespace {

using Numbers = std::span<const double>;

std::vector<double> with_transitions(double purines, double pyrimidines) { return {1, purines, 1, 1, pyrimidines, 1}; }

std::vector<double> no_parameter(Numbers /*values*/, Numbers frequencies) {
  std::vector<double> ones(frequencies.size() * (frequencies.size() - 1) / 2, 1);
  return ones;
}

std::vector<double> one_kappa(Numbers values, Numbers /*frequencies*/) {
  return with_transitions(values[0], values[0]);
}

std::vector<double> two_kappas(Numbers values, Numbers /*frequencies*/) {
  return with_transitions(values[1], values[0]);
}

std::vector<double> felsenstein_kappa(Numbers values, Numbers frequencies) {
  return with_transitions(1 + values[0] / (frequencies[0] + frequencies[2]),
                          1 + values[0] / (frequencies[1] + frequencies[3]));
}

/// A rate for each pair but the `reference`, whose rate is 1.
SubstitutionModel general_model(std::string name, std::string description, Alphabet alphabet,
                                std::string_view reference, Numbers typical) {
  const std::string_view letters = alphabet == Alphabet::kNucleotide ? kNucleotideLetters : kAminoAcidLetters;
  const auto place_of = [&](char first, char second) {
    return letters.find(second) * (letters.find(second) - 1) / 2 + letters.find(first);
  };
  SubstitutionModel model{std::move(name), std::move(description), alphabet, {}, {}};
  const std::size_t fixed = place_of(reference[0], reference[1]);
  std::vector<std::size_t> places;
  for (const char first : letters) {
    for (const char second : letters.substr(letters.find(first) + 1)) {
      if (place_of(first, second) == fixed) continue;
      places.push_back(place_of(first, second));
      model.parameters.push_back({std::string("rate_") + first + second, typical[places.back()] / typical[fixed]});
    }
  }
  model.exchangeabilities = [places](Numbers values, Numbers /*frequencies*/) {
    std::vector<double> all(places.size() + 1, 1);
    for (std::size_t one = 0; one < places.size(); ++one) all[places[one]] = values[one];
    return all;
  };
  return model;
}

SubstitutionModel with_equal_frequencies(SubstitutionModel model) {
  model.frequencies.assign(state_count(model.alphabet), 1.0 / state_count(model.alphabet));
  return model;
}

SubstitutionModel published_model(std::string name, std::string description, const PublishedMatrix& numbers) {
  const auto* const frequencies = numbers.end() - kAminoAcids;
  return matrix_model(std::move(name), std::move(description),
                      {{numbers.begin(), frequencies}, {frequencies, numbers.end()}});
}

std::vector<SubstitutionModel> catalogue() {
  constexpr Alphabet kDna = Alphabet::kNucleotide;
  const std::vector<RateParameter> kappa{{"kappa", 4}};
  const std::vector<double> typical = with_transitions(4, 4);
  return {with_equal_frequencies({"jc69", "nucleotides, with equal rates and frequencies", kDna, {}, no_parameter}),
          with_equal_frequencies(
              {"k80", "nucleotides, with a transition bias and equal frequencies", kDna, kappa, one_kappa}),
          {"f81", "nucleotides, with unequal frequencies", kDna, {}, no_parameter},
          {"f84",
           "nucleotides, with unequal frequencies and Felsenstein's transition bias",
           kDna,
           {{"kappa", 1.5}},
           felsenstein_kappa},
          {"hky85", "nucleotides, with unequal frequencies and a transition bias", kDna, kappa, one_kappa},
          {"t92", "nucleotides, with a GC content and a transition bias", kDna, kappa, one_kappa, {}, true},
          {"tn93",
           "nucleotides, with unequal frequencies and two transition biases",
           kDna,
           {{"kappa_CT", 4}, {"kappa_AG", 4}},
           two_kappas},
          with_equal_frequencies(
              general_model("sym", "nucleotides, with six rates and equal frequencies", kDna, "AG", typical)),
          general_model("gtr", "nucleotides, with six rates and unequal frequencies", kDna, "AG", typical),
          with_equal_frequencies(
              {"poisson", "amino acids, with equal rates and frequencies", Alphabet::kAminoAcid, {}, no_parameter}),
          published_model("dayhoff", "amino acids, by the matrix of Dayhoff, Schwartz and Orcutt", kDayhoff),
          published_model("jtt", "amino acids, by the matrix of Jones, Taylor and Thornton", kJtt),
          published_model("wag", "amino acids, by the matrix of Whelan and Goldman", kWag),
          published_model("lg", "amino acids, by the matrix of Le and Gascuel", kLg),
          general_model("aa-gtr", "amino acids, with an estimated matrix", Alphabet::kAminoAcid, "IV", kLg)};
}

}  // namespace

const std::vector<SubstitutionModel>& substitution_models() {
  static const std::vector<SubstitutionModel> kModels = catalogue();
  return kModels;
}

SubstitutionModel matrix_model(std::string name, std::string description, const AminoAcidMatrix& matrix) {
  return {std::move(name),
          std::move(description),
          Alphabet::kAminoAcid,
          {},
          [all = matrix.exchangeabilities](Numbers /*values*/, Numbers /*frequencies*/) { return all; },
          positive_frequencies(matrix.frequencies)};
}

std::vector<double> positive_frequencies(std::vector<double> weights) {
  for (double& weight : weights) weight = std::max(weight, 1e-10);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

std::vector<double> observed_frequencies(const Alignment& alignment, bool strand_symmetric) {
  const CodonVector<double> all = observed_codon_frequencies(alignment, {});
  if (strand_symmetric)
    return positive_frequencies({all[0] + all[3], all[1] + all[2], all[1] + all[2], all[0] + all[3]});
  return positive_frequencies({all.begin(), all.begin() + state_count(alignment.alphabet)});
}

DoubleMatrix unit_generator(Numbers exchangeabilities, Numbers frequencies) {
  const int states = static_cast<int>(frequencies.size());
  DoubleMatrix generator(states, states);
  const double* exchangeability = exchangeabilities.data();
  double flow = 0;
  for (int high = 1; high < states; ++high) {
    for (int low = 0; low < high; ++low, ++exchangeability) {
      generator[high][high] -= generator[high][low] = *exchangeability * frequencies[low];
      generator[low][low] -= generator[low][high] = *exchangeability * frequencies[high];
      flow += 2 * frequencies[high] * generator[high][low];
    }
  }
  for (double& rate : generator.all()) rate /= flow;
  return generator;
}

std::vector<double> gamma_rates(double shape, int classes) {
  // A likelihood and its slopes ask for one shape several times in a row.
  thread_local double last_shape = 0;
  thread_local std::vector<double> rates;
  if (shape == last_shape && classes == std::ssize(rates)) return rates;
  last_shape = 0;
  rates.resize(classes);

  // A class's mean is a difference of the distribution function of the next shape.
  const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_doubles;
  double below = 0;
  for (int one = 1; one <= classes; ++one) {
    const double share = static_cast<double>(one) / classes;
    // Boost's search for a quantile can fail where that all but underflows. There the law is a power, to the last bit.
    const double log_quantile = std::log(share * std::tgamma(std::min(shape, 1.0) + 1)) / shape;
    double up_to = 1;
    if (one < classes) {
      up_to = log_quantile < -40
                  ? share * std::exp(log_quantile) / (shape + 1)
                  : boost::math::gamma_p(shape + 1, boost::math::gamma_p_inv(shape, share, in_doubles), in_doubles);
    }
    rates[one - 1] = classes * (up_to - below);
    below = up_to;
  }
  last_shape = shape;
  return rates;
}

}  // namespace codonbayes
