#pragma once

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// The log-likelihood of codeml's M0 with kappa 2, omega 0.4 and equal frequencies, by dense matrix exponentials.
/// It depends on every codon and length that was read, and on none of the product's own mathematics.
[[nodiscard]] double m0_log_likelihood(const Dataset& data);

}  // namespace codonbayes
