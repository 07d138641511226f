#include "split_chains.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace codonbayes {
namespace {

bool is_constant(const SplitChains& halves) { return (halves.array() == halves(0, 0)).all(); }

/// The autocorrelation of several chains together, which stays high for as long as their means differ.
class Autocorrelation {
 public:
  explicit Autocorrelation(const SplitChains& halves) {
    const Eigen::RowVectorXd means = halves.colwise().mean();
    centred_ = halves.rowwise() - means;
    const auto length = static_cast<double>(halves.rows());
    const double biased_within = centred_.squaredNorm() / static_cast<double>(halves.size());
    within_ = biased_within * length / (length - 1);
    total_ = biased_within + (means.array() - means.mean()).square().sum() / static_cast<double>(halves.cols() - 1);
  }

  [[nodiscard]] double variance_ratio() const { return total_ / within_; }

  [[nodiscard]] double at(Eigen::Index lag) {
    if (lag == 0) return 1;
    return 1 - (within_ - sum_of_products(lag) / static_cast<double>(centred_.size())) / total_;
  }

 private:
  /// Chains that mix need only a few lags. About this many dot products cost as much as all lags by Fourier transform.
  static constexpr Eigen::Index kDirectLags = 128;

  double sum_of_products(Eigen::Index lag) {
    if (lag >= kDirectLags) {
      if (all_sums_.empty()) transform();
      return all_sums_[lag];
    }
    const Eigen::Index overlap = centred_.rows() - lag;
    double sum = 0;
    for (const auto& half : centred_.colwise()) sum += half.head(overlap).dot(half.tail(overlap));
    return sum;
  }

  void transform() {
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    // Zeros keep the products from wrapping around.
    std::vector<double> padded(std::bit_ceil(2 * static_cast<std::size_t>(centred_.rows())));
    std::vector<std::complex<double>> spectrum;
    std::vector<std::complex<double>> power(padded.size() / 2 + 1);
    for (const auto& half : centred_.colwise()) {
      std::copy(half.begin(), half.end(), padded.begin());
      fft.fwd(spectrum, padded);
      for (std::size_t frequency = 0; frequency < power.size(); ++frequency) {
        power[frequency] += std::norm(spectrum[frequency]);
      }
    }
    fft.inv(all_sums_, power);
  }

  SplitChains centred_;
  double within_;
  double total_;
  std::vector<double> all_sums_;
};

}  // namespace

double split_r_hat(const SplitChains& halves) {
  if (is_constant(halves)) return std::numeric_limits<double>::quiet_NaN();
  return std::sqrt(Autocorrelation(halves).variance_ratio());
}

double split_ess(const SplitChains& halves) {
  const auto count = static_cast<double>(halves.size());
  if (is_constant(halves)) return count;

  // For a reversible chain, the sums of neighbouring lags are positive and decrease. Where they stop being so is noise.
  Autocorrelation correlation(halves);
  double time = -1;
  double smallest_pair = std::numeric_limits<double>::infinity();
  for (Eigen::Index lag = 0;; lag += 2) {
    const double even = correlation.at(lag);
    const double pair = even + correlation.at(lag + 1);
    if (!(pair > 0) || lag + 4 >= halves.rows()) {
      // Half of the last pair steadies the estimate for antithetic chains.
      if (even > 0 || pair >= 0) time += even;
      break;
    }
    smallest_pair = std::min(smallest_pair, pair);
    time += 2 * smallest_pair;
  }
  return count / std::max(time, 1 / std::log10(count));
}

}  // namespace codonbayes
