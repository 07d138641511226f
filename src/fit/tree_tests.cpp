#include "codonbayes/fit/tree_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {
namespace {

/// Room for rounding in the sums of a resample.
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

/// A fit that is d short of its maximum has errors at the sites whose squares sum to about 2 d. In a resample they add
/// up to far more than d, so ties have to be found before resampling.
bool is_same_fit(const std::vector<double>& first, const std::vector<double>& second,
                 const std::vector<std::size_t>& sites) {
  constexpr double kFitAccuracy = 0.01;
  double sum = 0;
  double squares = 0;
  for (const std::size_t site : sites) {
    sum += first[site] - second[site];
    squares += std::pow(first[site] - second[site], 2);
    if (!(squares < 2 * kFitAccuracy)) return false;
  }
  return std::abs(sum) < kFitAccuracy;
}

double sum_over(const std::vector<double>& values, const std::vector<std::size_t>& sites) {
  double sum = 0;
  for (const std::size_t site : sites) sum += values[site];
  return sum;
}

std::vector<TreeTest> test_distinct_trees(const std::vector<std::vector<double>>& log_likelihoods,
                                          const std::vector<std::vector<std::size_t>>& strata,
                                          const std::vector<std::size_t>& sites, std::uint64_t seed) {
  std::vector<TreeTest> tests(log_likelihoods.size());
  for (std::size_t tree = 0; tree < tests.size(); ++tree)
    tests[tree].log_likelihood = sum_over(log_likelihoods[tree], sites);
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

}  // namespace

std::vector<TreeTest> test_trees(const std::vector<std::vector<double>>& log_likelihoods,
                                 const std::vector<std::vector<std::size_t>>& strata, std::uint64_t seed) {
  std::vector<std::size_t> sites;
  for (const std::vector<std::size_t>& stratum : strata) sites.insert(sites.end(), stratum.begin(), stratum.end());
  std::vector<std::vector<double>> distinct;
  std::vector<std::size_t> kinds;
  for (const std::vector<double>& values : log_likelihoods) {
    const auto is_same = [&](const std::vector<double>& other) { return is_same_fit(values, other, sites); };
    kinds.push_back(std::ranges::find_if(distinct, is_same) - distinct.begin());
    if (kinds.back() == distinct.size()) distinct.push_back(values);
  }
  const std::vector<TreeTest> by_kind = test_distinct_trees(distinct, strata, sites, seed);
  std::vector<TreeTest> tests;
  for (std::size_t tree = 0; tree < kinds.size(); ++tree) {
    TreeTest& test = tests.emplace_back(by_kind[kinds[tree]]);
    test.log_likelihood = sum_over(log_likelihoods[tree], sites);
    test.support /= static_cast<double>(std::ranges::count(kinds, kinds[tree]));
  }
  return tests;
}

}  // namespace codonbayes
