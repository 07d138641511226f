#include "codonbayes/fit/tree_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {
namespace {

/// Log-likelihoods that are closer than this are a tie.
constexpr double kSameLikelihood = 1e-5;

/// Adds one resample to the counts in `p_sh` and `support`. `sums` are its log-likelihoods.
void count_resample(const std::vector<TreeTest>& observed, const std::vector<double>& sums,
                    std::vector<TreeTest>& counts) {
  const double best = std::ranges::max(sums);
  const auto is_best = [&](double sum) { return sum > best - kSameLikelihood; };
  const auto winners = static_cast<double>(std::ranges::count_if(sums, is_best));
  // Centring makes all trees equally good, which is the null hypothesis.
  double best_centred = -HUGE_VAL;
  for (std::size_t tree = 0; tree < sums.size(); ++tree)
    best_centred = std::max(best_centred, sums[tree] - observed[tree].log_likelihood);
  for (std::size_t tree = 0; tree < sums.size(); ++tree) {
    if (is_best(sums[tree])) counts[tree].support += 1 / winners;
    const double lead = best_centred - (sums[tree] - observed[tree].log_likelihood);
    if (lead > -observed[tree].difference - kSameLikelihood) ++counts[tree].p_sh;
  }
}

void resample_sites(const std::vector<std::vector<double>>& log_likelihoods,
                    const std::vector<std::vector<std::size_t>>& strata, std::uint64_t seed,
                    std::vector<TreeTest>& tests) {
  constexpr int kResamplesInTask = 250;
  const std::size_t trees = tests.size();
  std::vector<double> by_site;
  for (const std::vector<std::size_t>& sites : strata) {
    for (const std::size_t site : sites) {
      for (const std::vector<double>& of_tree : log_likelihoods) by_site.push_back(of_tree[site]);
    }
  }
  const StreamFamily streams = Randomness(seed, 0, 0).family();
  std::vector counts(kTreeResamples / kResamplesInTask + 1, std::vector<TreeTest>(trees));
  parallel_ranges(kTreeResamples, kResamplesInTask, [&](int begin, int end) {
    for (int resample = begin; resample < end; ++resample) {
      Stream random = streams.at(resample);
      std::vector<double> sums(trees);
      const double* first = by_site.data();
      for (const std::vector<std::size_t>& sites : strata) {
        for (std::size_t drawn = 0; drawn < sites.size(); ++drawn) {
          const double* const terms = first + trees * random.below(static_cast<int>(sites.size()));
          for (std::size_t tree = 0; tree < trees; ++tree) sums[tree] += terms[tree];
        }
        first += trees * sites.size();
      }
      count_resample(tests, sums, counts[begin / kResamplesInTask]);
    }
  });
  for (const std::vector<TreeTest>& of_task : counts) {
    for (std::size_t tree = 0; tree < trees; ++tree) {
      tests[tree].p_sh += of_task[tree].p_sh / kTreeResamples;
      tests[tree].support += of_task[tree].support / kTreeResamples;
    }
  }
}

}  // namespace

std::vector<TreeTest> test_trees(const std::vector<std::vector<double>>& log_likelihoods,
                                 const std::vector<std::vector<std::size_t>>& strata, std::uint64_t seed) {
  std::vector<std::size_t> sites;
  for (const std::vector<std::size_t>& stratum : strata) sites.insert(sites.end(), stratum.begin(), stratum.end());
  std::vector<TreeTest> tests(log_likelihoods.size());
  for (std::size_t tree = 0; tree < tests.size(); ++tree) {
    for (const std::size_t site : sites) tests[tree].log_likelihood += log_likelihoods[tree][site];
  }
  const std::size_t best = std::ranges::max_element(tests, {}, &TreeTest::log_likelihood) - tests.begin();
  for (std::size_t tree = 0; tree < tests.size(); ++tree) {
    TreeTest& test = tests[tree];
    test.difference = test.log_likelihood - tests[best].log_likelihood;
    const double mean = test.difference / static_cast<double>(sites.size());
    double squares = 0;
    for (const std::size_t site : sites)
      squares += std::pow(log_likelihoods[tree][site] - log_likelihoods[best][site] - mean, 2);
    test.standard_error = std::sqrt(squares);
    test.p_kh = std::erfc(-test.difference / test.standard_error / std::numbers::sqrt2) / 2;
  }
  resample_sites(log_likelihoods, strata, seed, tests);
  tests[best].p_kh = tests[best].p_sh = NAN;
  return tests;
}

}  // namespace codonbayes
