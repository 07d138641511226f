// Where this move is made, the data say so little that the joint tests would not notice it ignoring them.

#include "../../src/blocks/profiles/profile_sharpness.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "../../src/blocks/profiles/profile_moves.hpp"
#include "codonbayes/diagnostics/convergence.hpp"
#include "sampler_checks.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

// Each of some profiles has given the first amino acid twice. The profiles are drawn from their posterior, so only the
// move under test changes the concentration.
TEST(ProfileSharpness, GivesThePosteriorOfTheConcentration) {
  constexpr int kProfiles = 3;
  constexpr double kPriorMean = 20;
  Declarations declared({{"base_centre", std::vector(kAminoAcids, 1.0)}});
  declared.dimension("amino_acid", letter_labels(kAminoAcidLetters));
  ProfileBase base(declared, model_named("mutsel").default_settings());
  Stream stream = Randomness(1, 0, 0).stream();
  base.start(stream);
  const auto log_likelihood = [](FloatMatrix log_fitness) {
    normalise_profiles(log_fitness);
    double sum = 0;
    for (const float value : log_fitness.row(0)) sum += 2 * value;
    return sum;
  };
  ChainDraws draws(1);
  FloatMatrix log_fitness(kAminoAcids, kProfiles);
  for (int iteration = 0; iteration < 60'000; ++iteration) {
    base.draw_profiles(0, log_fitness, stream);
    stream.fill_log_gamma(base.shape(0) + 2, log_fitness.row(0));
    move_sharpness(log_likelihood, 0.3, stream, base, log_fitness);
    draws[0].push_back(std::log(base.concentration()));
  }

  double mass = 0;
  double moment = 0;
  for (int point = -1000; point < 700; ++point) {
    const double concentration = std::exp(point / 100.0);
    const double repeats = (concentration / kAminoAcids + 1) / (concentration + 1);
    const double density = concentration * std::exp(-concentration / kPriorMean) * std::pow(repeats, kProfiles);
    mass += density;
    moment += density * std::log(concentration);
  }
  SampleMean sample;
  for (const double value : draws[0]) sample.add(value);
  EXPECT_NEAR(sample.mean(), moment / mass, kStandardErrors * mean_standard_error(draws));
  EXPECT_GT(diagnose(draws).ess_bulk, 200);
}

}  // namespace
}  // namespace codonbayes
