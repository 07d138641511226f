// Posteriors on real genes against those of BayesCode, under its priors.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <numeric>

#include "apps/programs.hpp"
#include "read_rows.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

const std::filesystem::path kSource = CODONBAYES_SOURCE_DIR;

/// All entries of all sites, shifted and scaled to have a mean of 0 and a sum of squares of 1.
std::vector<double> standardised_profiles(const std::filesystem::path& path) {
  std::vector<double> values;
  for (const Row& row : read_rows(path)) {
    for (const char letter : kAminoAcidLetters) values.push_back(std::stod(row.at({letter})));
  }
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  const double norm = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (double& value : values) value /= norm;
  return values;
}

int perform(const Program& program, const std::vector<std::string>& arguments) {
  std::vector<const char*> words{program.name.c_str()};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  return run_program(program, static_cast<int>(words.size()), words.data());
}

void expect_same_means(const std::string& gene, const std::filesystem::path& parameters) {
  std::map<std::string, Row> ours;
  for (const Row& row : read_rows(parameters)) ours[row.at("parameter")] = row;
  int compared = 0;
  for (const Row& theirs : read_rows(kShared / "reference" / "bayescode.tsv")) {
    if (theirs.at("dataset") != gene || theirs.at("model") != "mutsel") continue;
    const std::string& name = theirs.at("quantity");
    const double mean = std::stod(ours.at(name).at("mean"));
    const double our_error = std::stod(ours.at(name).at("mcse"));
    const double their_error = std::stod(theirs.at("sd")) / std::sqrt(std::stod(theirs.at("ess")));
    const double z = (mean - std::stod(theirs.at("mean"))) / std::hypot(our_error, their_error);
    fmt::print("{} {}: {:.6g} against {}, z = {:.2f}\n", gene, name, mean, theirs.at("mean"), z);
    EXPECT_LT(std::abs(z), 4) << name;
    // Chains that hardly move would pass on a wide error.
    EXPECT_LT(our_error, 2 * their_error) << name;
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

void expect_same_posterior(const std::string& gene, int draws) {
  if (!std::filesystem::exists(kShared)) GTEST_SKIP() << "there is no folder " << kShared;
  const ScratchFolder folder;
  const std::filesystem::path data = kShared / "data" / gene;
  ASSERT_EQ(perform(main_program(models()),
                    {"run", data / "alignment.fasta", data / "tree.nwk", "-o", folder / "run.h5", "--config",
                     kSource / "configs" / "bayescode.toml", "--mask-stops", "--quiet", "--seed", "1", "--chains", "2",
                     "--warmup", "200", "--draws", std::to_string(draws)}),
            0);
  ASSERT_EQ(perform(summarize_program(models()), {folder / "run.h5", "-o", folder / "tables", "--quiet"}), 0);
  expect_same_means(gene, folder / "tables" / "parameters.tsv");

  const auto ours = standardised_profiles(folder / "tables" / "profiles.tsv");
  const auto theirs = standardised_profiles(kShared / "reference" / ("bayescode-profiles-" + gene + ".tsv"));
  ASSERT_EQ(ours.size(), theirs.size());
  const double correlation = std::inner_product(ours.begin(), ours.end(), theirs.begin(), 0.0);
  fmt::print("{} mean profiles: correlation {:.4f}\n", gene, correlation);
  EXPECT_GT(correlation, 0.98);
}

TEST(BayesCodeReference, BetaGlobin) { expect_same_posterior("beta-globin", 2000); }

TEST(BayesCodeReference, MammalTspan6) { expect_same_posterior("mammal-tspan6", 1000); }

}  // namespace
}  // namespace codonbayes
