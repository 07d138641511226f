// Posteriors on real genes against those of BayesCode, under its priors.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <numeric>

#include "apps/programs.hpp"
#include "codonbayes/diagnostics/convergence.hpp"
#include "in_shell.hpp"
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

struct MeanAndError {
  double mean;
  double error;
};

void expect_same_means(const std::string& gene, const std::map<std::string, MeanAndError>& ours) {
  int compared = 0;
  for (const Row& theirs : read_rows(kShared / "reference" / "bayescode.tsv")) {
    if (theirs.at("dataset") != gene || theirs.at("model") != "mutsel") continue;
    const std::string& name = theirs.at("quantity");
    const auto [mean, our_error] = ours.at(name);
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

void expect_same_profiles(const std::string& gene, const std::filesystem::path& table) {
  const auto ours = standardised_profiles(table);
  const auto theirs = standardised_profiles(kShared / "reference" / ("bayescode-profiles-" + gene + ".tsv"));
  ASSERT_EQ(ours.size(), theirs.size());
  const double correlation = std::inner_product(ours.begin(), ours.end(), theirs.begin(), 0.0);
  fmt::print("{} mean profiles: correlation {:.4f}\n", gene, correlation);
  EXPECT_GT(correlation, 0.98);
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
  std::map<std::string, MeanAndError> ours;
  for (const Row& row : read_rows(folder / "tables" / "parameters.tsv"))
    ours[row.at("parameter")] = {std::atof(row.at("mean").c_str()), std::atof(row.at("mcse").c_str())};
  expect_same_means(gene, ours);
  expect_same_profiles(gene, folder / "tables" / "profiles.tsv");
}

using BayesCodeReferenceByItsCommands = InShell;

TEST_F(BayesCodeReferenceByItsCommands, BetaGlobin) {
  if (!std::filesystem::exists(kShared)) GTEST_SKIP() << "there is no folder " << kShared;
  setenv("GENE", (kShared / "data" / "beta-globin").c_str(), 1);
  succeed(R"(mutselomega --ncat 30 -a "$GENE"/alignment.phy -t "$GENE"/tree.nwk --until 1200 --seed 1 run)");
  succeed("readmutselomega --burnin 100 --trace --ss run");
  const std::vector<Row> trace = read_rows(folder_ / "run.trace.tsv");
  const auto of_column = [&](const char* name, double divisor = 1) {
    std::vector<double> values;
    for (const Row& row : trace) values.push_back(std::stod(row.at(name)) / divisor);
    return MeanAndError{std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()),
                        mean_standard_error({values})};
  };
  expect_same_means("beta-globin", {{"lnL", of_column("lnL")},
                                    {"tree_length", of_column("length", 3)},
                                    {"omega0", of_column("omega0")},
                                    {"components", of_column("ncluster")},
                                    {"dp_concentration", of_column("kappa")},
                                    {"base_concentration", of_column("meanaaconc")}});
  expect_same_profiles("beta-globin", folder_ / "run.siteprofiles");
}

TEST(BayesCodeReference, BetaGlobin) { expect_same_posterior("beta-globin", 2000); }

TEST(BayesCodeReference, MammalTspan6) { expect_same_posterior("mammal-tspan6", 1000); }

}  // namespace
}  // namespace codonbayes
