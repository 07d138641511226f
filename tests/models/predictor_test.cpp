// Predictors, against dense matrices and against the models' own likelihoods.

#include "codonbayes/core/predictor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/random.hpp"
#include "sampler_checks.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

using Numbers = std::vector<double>;

/// A run of one state.
class OneState {
 public:
  explicit OneState(const Arrays& arrays) {
    chain_.states.emplace_back();
    for (const auto& [name, values] : arrays) {
      schema_.state.push_back({name, ""});
      chain_.states[0].push_back(values);
    }
  }
  explicit OneState(const Sampler& sampler)
      : schema_(sampler.schema()), chain_{sampler.draw(), {sampler.state()}, {0}} {}

  [[nodiscard]] StoredState get(std::uint64_t seed = 1) const { return {&schema_, &chain_, 0, {seed, 0}}; }

 private:
  Schema schema_;
  ChainOutput chain_{{}, {}, {0}};
};

/// ((A, B), (C, D, E)), with the parameters of a state written out for dense matrices.
struct DenseGene {
  explicit DenseGene(const std::vector<std::string>& columns) : data{{}, alignment_from_columns(tree, columns), tree} {}

  [[nodiscard]] dense::Parameters at(const Profile& profile, int node, double omega = 1) const {
    dense::Parameters parameters{{}, {0.1, 0.2, 0.3, 0.4}, {0.1, 0.3, 0.05, 0.1, 0.35, 0.1}, {}, sizes[node], omega};
    std::ranges::transform(profile, parameters.log_profile.begin(), [](double value) { return std::log(value); });
    return parameters;
  }
  [[nodiscard]] std::vector<dense::Matrix> transitions(const Profile& profile, double omega = 1) const {
    std::vector<dense::Matrix> matrices(1);
    for (int node = 1; node < tree.size(); ++node)
      matrices.push_back(dense::exponential(dense::generator(at(profile, node, omega)), lengths[node - 1]));
    return matrices;
  }
  [[nodiscard]] double likelihood(std::size_t site, const dense::Vector& root,
                                  const std::vector<dense::Matrix>& matrices) const {
    return std::exp(dense::site_log_likelihood(tree, data.alignment, data.code, site, root, matrices));
  }
  [[nodiscard]] Numbers likelihoods(const Profile& profile, double omega = 1) const {
    const auto matrices = transitions(profile, omega);
    Numbers values;
    for (std::size_t site = 0; site < data.alignment.sites; ++site)
      values.push_back(likelihood(site, dense::equilibrium(at(profile, 0)), matrices));
    return values;
  }

  [[nodiscard]] std::unique_ptr<Predictor> predictor(const std::string& name, const Settings& changes = {}) const {
    const Model& model = model_named(name);
    Analysis analysis{data, model.default_settings()};
    if (analysis.settings.contains("keep-root")) analysis.settings["keep-root"] = true;
    for (const auto& [option, value] : changes) analysis.settings.at(option) = value;
    return model.make_predictor(analysis);
  }
  [[nodiscard]] OneState state(Arrays arrays, std::span<const Profile> profiles = {}) const {
    const dense::Parameters mutation = at({}, 0);
    arrays["nucleotide_frequencies"].assign(mutation.frequencies.begin(), mutation.frequencies.end());
    arrays["exchangeabilities"].assign(mutation.exchangeabilities.begin(), mutation.exchangeabilities.end());
    arrays["branch_length"] = lengths;
    if (sizes[0] != 1)
      arrays.insert({{"log_ne", {std::log(sizes[0])}}, {"branch_ne", {sizes.begin() + 1, sizes.end()}}});
    for (const Profile& profile : profiles)
      arrays["profiles"].insert(arrays["profiles"].end(), profile.begin(), profile.end());
    return OneState(arrays);
  }

  Tree tree = tree_from_parents({0, 1, 1, 0, 4, 4, 4});
  Numbers lengths{0.1, 0.3, 0.02, 0.2, 0.15, 0.6, 0.05};
  Numbers sizes = Numbers(8, 1);
  Dataset data;
};

const std::vector<std::string> kPredictedColumns{"GCT GCC GTT ACT GCT", "--- --- AAA AGA CGT",
                                                 "TTA/TTC CTG CTG --- ATG"};
const Numbers kVaryingSizes{1.2, 0.5, 2, 1, 1.5, 0.3, 0.8, 1.1};

Profile flat_profile() {
  Profile profile;
  profile.fill(0.05);
  return profile;
}

Reconstruction reconstruction_of(const Predictor& predictor, const StoredState& state, std::size_t sites,
                                 const Tree& tree) {
  std::size_t inner = 0;
  for (int node = 0; node < tree.size(); ++node) inner += tree.is_tip(node) ? 0 : 1;
  const Numbers counts(sites * tree.nodes.size());
  Reconstruction sums{std::vector<float>(sites * inner * kCodons), counts, counts};
  predictor.reconstruct(state, sums);
  return sums;
}

class PredictedPast : public testing::Test {
 protected:
  PredictedPast() {
    gene_.sizes = kVaryingSizes;
    past_ = reconstruction_of(*gene_.predictor("mutsel-ne"), gene_.state({{"allocation", {0, 1, 2}}}, profiles_).get(),
                              3, gene_.tree);
  }

  DenseGene gene_{kPredictedColumns};
  std::vector<Profile> profiles_ = random_profiles(3, 0.7);
  Reconstruction past_;
};

TEST_F(PredictedPast, AnAncestorsProbabilityIsTheLikelihoodWithItHeldFixed) {
  const float* found = past_.codons.data();
  for (std::size_t site = 0; site < 3; ++site) {
    const dense::Vector root = dense::equilibrium(gene_.at(profiles_[site], 0));
    const auto matrices = gene_.transitions(profiles_[site]);
    for (const int node : {0, 1, 4}) {
      for (int codon = 0; codon < kCodons; ++codon, ++found) {
        const auto hold = [&](dense::Vector& row) {
          for (int other = 0; other < kCodons; ++other) row[other] = other == codon ? row[other] + 1e-200 : 1e-200;
        };
        dense::Vector held_root = root;
        auto held = matrices;
        if (node == 0) hold(held_root);
        std::ranges::for_each(held[node], hold);
        EXPECT_NEAR(*found, gene_.likelihood(site, held_root, held) / gene_.likelihood(site, root, matrices), 1e-5)
            << "site " << site << ", node " << node << ", " << codon_letters(codon);
      }
    }
  }
}

// With a factor on some changes that leaves the diagonal alone, the likelihood is their generating function.
TEST_F(PredictedPast, ExpectedSubstitutionsAreTheSlopeOfTheGeneratingFunction) {
  constexpr double kTilt = 1e-6;
  const GeneticCode code;
  for (std::size_t site = 0; site < 3; ++site) {
    const dense::Vector root = dense::equilibrium(gene_.at(profiles_[site], 0));
    const auto matrices = gene_.transitions(profiles_[site]);
    for (int node = 1; node < 8; ++node) {
      const bool has_data = !(site == 1 && node <= 3) && !(site == 2 && node == 6);
      for (const bool synonymous : {true, false}) {
        dense::Matrix rates = dense::generator(gene_.at(profiles_[site], node));
        for (int cell = 0; cell < kCodons * kCodons; ++cell) {
          const int from = cell / kCodons;
          const int to = cell % kCodons;
          if (from != to && (code.amino_acid(from) == code.amino_acid(to)) == synonymous) rates[from][to] *= 1 + kTilt;
        }
        auto tilted = matrices;
        tilted[node] = dense::exponential(rates, gene_.lengths[node - 1]);
        const double slope =
            std::log(gene_.likelihood(site, root, tilted) / gene_.likelihood(site, root, matrices)) / kTilt;
        EXPECT_NEAR((synonymous ? past_.synonymous : past_.nonsynonymous)[site * 8 + node], has_data ? slope : 0, 1e-4)
            << "site " << site << ", node " << node;
      }
    }
  }
}

TEST(PredictedSites, AreSummedOverTheOtherSitesComponentsAndTheClassesOfOmega) {
  constexpr int kComponents = 19;
  std::vector<std::string> columns;
  Numbers allocation;
  for (int site = 0; site < 30; ++site) {
    columns.push_back(kPredictedColumns[site % 3]);
    allocation.push_back(site < kComponents ? site : site % 4);
  }
  const DenseGene gene(columns);
  const std::vector<Profile> profiles = random_profiles(kComponents, 0.5);
  const Numbers omegas{1, 2.5};
  const Numbers weights{0.8, 0.2};
  Numbers expected(columns.size());
  for (int component = 0; component < kComponents; ++component) {
    for (int one = 0; one < 2; ++one) {
      const Numbers likelihoods = gene.likelihoods(profiles[component], omegas[one]);
      for (std::size_t site = 0; site < columns.size(); ++site) {
        const auto others = std::ranges::count(allocation, component) - (allocation[site] == component ? 1 : 0);
        expected[site] += static_cast<double>(others) / 29 * weights[one] * likelihoods[site];
      }
    }
  }
  const OneState state = gene.state({{"allocation", allocation},
                                     {"dp_concentration", {1e-12}},
                                     {"base_concentration", {5}},
                                     {"base_centre", Numbers(kAminoAcids, 0.05)},
                                     {"omega_star", {1}},
                                     {"site_omega_star", Numbers(30, 1)},
                                     {"class_omega", omegas},
                                     {"class_weight", weights}},
                                    profiles);
  const Numbers found = gene.predictor("mutsel-omega")->site_log_likelihoods(state.get());
  for (std::size_t site = 0; site < columns.size(); ++site)
    EXPECT_NEAR(found[site], std::log(expected[site]), 1e-3) << site;
}

/// The first column's likelihood under each profile, from a predictor of measured profiles.
Numbers likelihoods_under(const std::vector<Profile>& profiles) {
  DenseGene gene(std::vector(profiles.size(), kPredictedColumns[0]));
  gene.data.profiles = profiles;
  Numbers values = gene.predictor("mutsel")->site_log_likelihoods(gene.state({}).get());
  for (double& value : values) value = std::exp(value);
  EXPECT_NEAR(values[0] / DenseGene({kPredictedColumns[0]}).likelihoods(profiles[0])[0], 1, 1e-4);
  return values;
}

Arrays base_of_shape(double shape, double concentration, Numbers allocation) {
  return {{"allocation", std::move(allocation)},
          {"dp_concentration", {concentration}},
          {"base_concentration", {kAminoAcids * shape}},
          {"base_centre", Numbers(kAminoAcids, 0.05)}};
}

TEST(PredictedSites, CountANewComponentFromTheBase) {
  SampleMean of_base;
  for (const double likelihood : likelihoods_under(random_profiles(10'000, 0.4))) of_base.add(likelihood);
  const DenseGene gene({kPredictedColumns[0], kPredictedColumns[1]});
  const double shared = gene.likelihoods(flat_profile())[0];
  const OneState state = gene.state(base_of_shape(0.4, 3, {0, 0}), std::vector{flat_profile()});
  const auto predictor = gene.predictor("mutsel");
  SampleMean of_new;
  for (int seed = 0; seed < 500; ++seed)
    of_new.add((4 * std::exp(predictor->site_log_likelihoods(state.get(seed))[0]) - shared) / 3);
  const double error = std::hypot(of_base.standard_error(), of_new.standard_error());
  EXPECT_NEAR(of_new.mean(), of_base.mean(), kStandardErrors * error);
  EXPECT_LT(error, 0.05 * of_base.mean());

  const Numbers when_full = gene.predictor("mutsel", {{"max-components", 1L}})->site_log_likelihoods(state.get());
  EXPECT_NEAR(when_full[0], std::log(shared), 1e-4);
}

// The posterior mean of the inverse of the estimate must be the inverse of the likelihood under the base.
TEST(PredictedSites, GiveExactImportanceRatiosForASiteThatIsAlone) {
  const std::vector<Profile> profiles = random_profiles(4000, 0.2);
  const Numbers likelihoods = likelihoods_under(profiles);
  const DenseGene gene({kPredictedColumns[0]});
  const auto predictor = gene.predictor("mutsel");
  SampleMean ratio;
  for (std::size_t one = 0; one < profiles.size(); ++one) {
    const OneState state = gene.state(base_of_shape(0.2, 3, {0}), {&profiles[one], 1});
    ratio.add(likelihoods[one] / std::exp(predictor->site_log_likelihoods(state.get(one))[0]));
  }
  EXPECT_TRUE(ratio.agrees_with(1));
}

TEST(PredictedSites, CanTakeAnyProfileOfAGivenList) {
  DenseGene gene(kPredictedColumns);
  gene.data.profiles = random_profiles(2, 1);
  const OneState state = gene.state({{"allocation", {0, 0, 0}}, {"dp_concentration", {3}}}, gene.data.profiles);
  const double expected =
      (3.5 * gene.likelihoods(gene.data.profiles[0])[1] + 1.5 * gene.likelihoods(gene.data.profiles[1])[1]) / 5;
  EXPECT_NEAR(gene.predictor("mutsel")->site_log_likelihoods(state.get())[1], std::log(expected), 1e-4);
}

TEST(PredictedSites, AreSummedOverTheLawOfOmega) {
  const DenseGene gene(kPredictedColumns);
  constexpr double kStep = 0.4;
  Numbers of_law(3);
  for (int point = -22; point <= 7; ++point) {  // A gamma of mean 0.5 and shape 2, on the log scale.
    const double omega = std::exp(kStep * point);
    const Numbers likelihoods = gene.likelihoods(flat_profile(), omega);
    for (int site = 0; site < 3; ++site)
      of_law[site] += kStep * 16 * omega * omega * std::exp(-4 * omega) * likelihoods[site];
  }
  Arrays arrays{{"omega_mean", {0.5}},
                {"omega_dispersion", {0.5}},
                {"site_omega", {0.2, 0.2, 1.5}},
                {"site_nonsynonymous", {2, 1, 2}}};
  const Numbers alone = gene.predictor("site-omega")->site_log_likelihoods(gene.state(arrays).get());
  arrays["dp_concentration"] = {0.7};
  const Numbers seated = gene.predictor("dp-omega")->site_log_likelihoods(gene.state(arrays).get());
  const Numbers low = gene.likelihoods(flat_profile(), 0.2);
  const Numbers high = gene.likelihoods(flat_profile(), 1.5);
  for (int site = 0; site < 3; ++site) {
    EXPECT_NEAR(alone[site], std::log(of_law[site]), 1e-3);
    const double others = site < 2 ? low[site] + high[site] : 2 * low[site];
    EXPECT_NEAR(seated[site], std::log((others + 0.7 * of_law[site]) / 2.7), 1e-3);
  }
}

TEST(PredictedEffects, AreThoseOfEveryMutationOnEveryBranchAtEquilibrium) {
  DenseGene gene(kPredictedColumns);
  const std::vector<Profile> profiles = random_profiles(2, 0.5);
  const Numbers omegas{1, 3, 0.5};
  gene.sizes = kVaryingSizes;
  const OneState state =
      gene.state({{"allocation", {1, 0, 1}}, {"omega_star", {1.5}}, {"site_omega_star", omegas}}, profiles);
  const auto predictor = gene.predictor("mutsel-ne");
  double log_size = 0;
  for (int node = 1; node < 8; ++node) log_size += gene.lengths[node - 1] * std::log(gene.sizes[node]) / 1.42;
  EXPECT_NEAR(predictor->site_fitness(state.get()).scale, std::exp(log_size), 1e-12);

  // Two moments of each kind tell the distributions apart.
  const auto add = [](const FitnessEffect& effect, std::array<double, 4>& sums) {
    sums[0] += effect.mutations;
    sums[1] += effect.mutations * effect.selection;
    sums[2] += effect.substitutions;
    sums[3] += effect.substitutions * std::abs(effect.selection);
  };
  std::array<double, 4> expected{};
  for (int place = 0; place < 3 * 7; ++place) {
    const int site = place % 3;
    const int node = 1 + place / 3;
    const dense::Parameters own = gene.at(profiles[site == 1 ? 0 : 1], node, omegas[site]);
    const dense::Vector equilibrium = dense::equilibrium(own);
    const dense::Matrix rates = dense::generator(own);
    for (int cell = 0; cell < kCodons * kCodons; ++cell) {
      const int from = cell / kCodons;
      const int to = cell % kCodons;
      const double mutation = dense::mutation_rate(own, from, to);
      if (mutation == 0 || own.code.amino_acid(from) == own.code.amino_acid(to)) continue;
      const double gain = own.log_profile[own.code.amino_acid(to)] - own.log_profile[own.code.amino_acid(from)];
      const double time = gene.lengths[node - 1] / 1.42 * equilibrium[from];
      add({gene.sizes[node] * gain, time * mutation, time * rates[from][to]}, expected);
    }
  }
  std::array<double, 4> found{};
  for (const FitnessEffect& effect : predictor->fitness_effects(state.get())) add(effect, found);
  for (int moment = 0; moment < 4; ++moment) EXPECT_NEAR(found[moment] / expected[moment], 1, 1e-9) << moment;
}

// A tree with one size has nothing to average, so such trees give the answer branch by branch.
TEST(PredictedEffects, OfManySizesAreCloseToTheMeanOverAllBranches) {
  constexpr int kBranches = 60;
  std::vector<int> parents(kBranches);
  for (int node = 1; node <= kBranches; ++node) parents[node - 1] = (node - 1) / 2 == 0 ? 0 : (node - 1) / 2 * 2;
  const Tree tree = tree_from_parents(parents);
  const Model& model = model_named("mutsel-ne");
  const auto predictor =
      model.make_predictor({{{}, gaps_for(tree, 20), tree, random_profiles(20, 0.5)}, model.default_settings()});
  const auto nearly_neutral = [&](const Numbers& sizes) {
    const OneState state({{"nucleotide_frequencies", Numbers(4, 0.25)},
                          {"exchangeabilities", Numbers(6, 1.0 / 6)},
                          {"branch_length", Numbers(kBranches, 0.1)},
                          {"log_ne", {0}},
                          {"branch_ne", sizes}});
    std::array<double, 4> sums{};
    for (const auto& [selection, mutations, substitutions] : predictor->fitness_effects(state.get())) {
      const double within = std::abs(selection) <= 2 ? 1 : 0;
      sums = {sums[0] + within * mutations, sums[1] + mutations, sums[2] + within * substitutions,
              sums[3] + substitutions};
    }
    return sums;
  };
  Numbers sizes;
  std::array<double, 4> expected{};
  for (int branch = 0; branch < kBranches; ++branch) {
    sizes.push_back(std::pow(100, static_cast<double>(branch * 7 % kBranches) / kBranches) / 10);
    std::ranges::transform(expected, nearly_neutral(Numbers(kBranches, sizes.back())), expected.begin(), std::plus());
  }
  const std::array<double, 4> found = nearly_neutral(sizes);
  EXPECT_NEAR(found[0] / found[1], expected[0] / expected[1], 0.01);
  EXPECT_NEAR(found[2] / found[3], expected[2] / expected[3], 0.01);
}

TEST(PredictedReplicates, HaveTheProbabilitiesOfTheirColumns) {
  constexpr std::size_t kSites = 20'000;
  Profile sharp = flat_profile();
  sharp[0] = 3;  // Alanine.
  DenseGene gene(std::vector<std::string>(kSites, "--- GCT --- --- GCT"));
  gene.sizes = kVaryingSizes;
  Numbers allocation(kSites);
  for (std::size_t site = 1; site < kSites; site += 2) allocation[site] = 1;
  const std::vector profiles{flat_profile(), sharp};
  const OneState state = gene.state({{"allocation", allocation}}, profiles);
  const auto predictor = gene.predictor("mutsel-ne");
  const auto codons = predictor->replicate(state.get());
  EXPECT_EQ(codons, predictor->replicate(state.get()));
  EXPECT_NE(codons, predictor->replicate(state.get(2)));
  for (const int column : {0, 1}) {
    SampleMean matches;
    for (std::size_t site = column; site < kSites; site += 2)
      matches.add(codons[kSites + site] == codon_named("GCT") && codons[4 * kSites + site] == codon_named("GCT") ? 1
                                                                                                                 : 0);
    const dense::Vector root = dense::equilibrium(gene.at(profiles[column], 0));
    EXPECT_TRUE(matches.agrees_with(gene.likelihood(0, root, gene.transitions(profiles[column])), 1));
  }
}

/// ((A, B#1), (C, D)), with names that a run file cannot give to a variable.
Analysis analysis_to_predict(const Model& model, std::size_t sites) {
  Tree tree = tree_from_parents({0, 1, 1, 0, 4, 4}, {0.2, 0.3, 0.3, 0.1, 0.4, 0.4});
  tree.nodes[2].name = "a/1";
  tree.nodes[3].mark = model.uses_marks ? 1 : 0;
  Analysis analysis{{{}, gaps_for(tree, sites), tree}, model.default_settings()};
  if (analysis.settings.contains("synonymous-classes") && model.name == "m2a")
    analysis.settings["synonymous-classes"] = 2L;
  if (analysis.settings.contains("omega-classes")) analysis.settings["omega-classes"] = 3L;
  if (analysis.settings.contains("fitness")) analysis.settings["fitness"] = std::string("estimated");
  if (analysis.settings.contains("frequencies")) analysis.fixed["nucleotide_frequencies"] = {0.1, 0.2, 0.3, 0.4};
  return analysis;
}

TEST(PredictedFromSamplers, SitesAddUpToTheStoredLikelihoodWhereTheyHaveNoChoice) {
  for (const char* name : {"mutsel", "mutsel-ne", "node-omega", "m0", "branch", "free-ratio", "fmutsel0"}) {
    SCOPED_TRACE(name);
    const Model& model = model_named(name);
    Analysis analysis = analysis_to_predict(model, 20);
    if (analysis.settings.contains("max-components")) analysis.data.profiles = random_profiles(20, 1);
    analysis.data = model.simulate(analysis, 1).data;
    const auto sampler = model.make_sampler(analysis, {1, 0});
    for (std::uint64_t iteration = 0; iteration < 3; ++iteration) sampler->advance({iteration, true});
    const OneState state(*sampler);
    const Numbers sites = model.make_predictor(analysis)->site_log_likelihoods(state.get());
    EXPECT_NEAR(std::accumulate(sites.begin(), sites.end(), 0.0), state.get().scalar("lnL"), 1e-3);
  }
}

TEST(PredictedFromSamplers, ClassesOfSitesAreSummedAsInAFit) {
  const Model& model = model_named("branch-site-a");
  Analysis analysis = analysis_to_predict(model, 30);
  analysis.fixed.insert({{"kappa", {2}}, {"p0", {0.5}}, {"p1", {0.3}}, {"omega0", {0.1}}, {"omega2", {4}}});
  const Simulation simulation = model.simulate(analysis, 1);
  analysis.data = simulation.data;
  const Numbers sites = model.make_predictor(analysis)->site_log_likelihoods(OneState(*simulation.truth).get());
  EXPECT_NEAR(std::accumulate(sites.begin(), sites.end(), 0.0), model.log_likelihood(analysis), 1e-3);
}

// Sites with omega2 on the foreground are mostly conserved elsewhere, but data that vary there rule that out.
TEST(PredictedReplicates, TakeTheClassThatTheDataSupportWhereTheStateLeavesAChoice) {
  constexpr std::size_t kSites = 2000;
  const Model& model = model_named("branch-site-a");
  Analysis analysis = analysis_to_predict(model, 1);
  analysis.fixed.insert({{"kappa", {2}}, {"p0", {0.8}}, {"p1", {0.1}}, {"omega0", {1e-3}}, {"omega2", {4}}});
  const auto truth = model.simulate(analysis, 1).truth;
  Arrays arrays;
  for (std::size_t at = 0; at < truth->schema().draw.size(); ++at)
    arrays[truth->schema().draw[at].name] = truth->draw()[at];
  analysis.data.alignment =
      alignment_from_columns(analysis.data.tree, std::vector<std::string>(kSites, "AAA AAA GAA ACA"));
  const auto predictor = model.make_predictor(analysis);
  const auto background_varies = [&](double site_omega) {
    arrays["site_omega"].assign(kSites, site_omega);
    const auto codons = predictor->replicate(OneState(arrays).get());
    const auto amino_acid = [&](std::size_t cell) { return analysis.data.code.amino_acid(codons[cell]); };
    SampleMean share;
    for (std::size_t site = 0; site < kSites; ++site)
      share.add(amino_acid(2 * kSites + site) != amino_acid(3 * kSites + site) ? 1 : 0);
    return share;
  };
  const SampleMean neutral = background_varies(1);
  const SampleMean selected = background_varies(4);
  EXPECT_GT(neutral.mean(), 0.3);
  EXPECT_NEAR(selected.mean(), neutral.mean(),
              kStandardErrors * std::hypot(neutral.standard_error(), selected.standard_error()));
}

// A simulation knows each site's true count, of which the prediction must be the mean whatever the site's omega is.
TEST(PredictedFromSamplers, ExpectedSubstitutionsAreTheMeansOfTheTrueOnes) {
  constexpr std::size_t kSites = 2000;
  for (const char* name : {"mutsel-omega", "site-omega", "dp-omega", "m2a", "m8", "branch-site-a"}) {
    SCOPED_TRACE(name);
    const Model& model = model_named(name);
    Analysis analysis = analysis_to_predict(model, kSites);
    const Simulation simulation = model.simulate(analysis, 1);
    analysis.data = simulation.data;
    const OneState state(*simulation.truth);
    const Tree tree = merge_root_branches(analysis.data.tree);
    const Reconstruction past = reconstruction_of(*model.make_predictor(analysis), state.get(), kSites, tree);
    std::array<SampleMean, 3> errors;
    for (std::size_t site = 0; site < kSites; ++site) {
      const auto error = [&](const Numbers& expected, const char* variable) {
        const auto own = std::span(expected).subspan(site * tree.nodes.size(), tree.nodes.size());
        return std::accumulate(own.begin(), own.end(), 0.0) - state.get().at(variable)[site];
      };
      errors[0].add(error(past.synonymous, "site_synonymous"));
      errors[1].add(error(past.nonsynonymous, "site_nonsynonymous"));
      errors[2].add(error(past.nonsynonymous, "site_nonsynonymous") * state.get().at("site_omega")[site]);
    }
    for (const SampleMean& mean : errors) EXPECT_TRUE(mean.agrees_with(0, 1));
  }
}

TEST(PredictedFromSamplers, FitnessesOfAllSitesGiveTheirEffects) {
  const Model& model = model_named("fmutsel0");
  Analysis analysis = analysis_to_predict(model, 20);
  const Simulation simulation = model.simulate(analysis, 1);
  const OneState state(*simulation.truth);
  Numbers fitness;
  for (const char letter : kAminoAcidLetters) {
    const auto stored = state.get().find(std::string("fitness_") + letter);
    fitness.push_back(stored.empty() ? 0 : stored[0]);
  }
  const auto effects = model.make_predictor(analysis)->fitness_effects(state.get());
  ASSERT_EQ(effects.size(), 392);
  const double gain = fitness[kAminoAcidLetters.find('N')] - fitness[kAminoAcidLetters.find('K')];  // AAA to AAC.
  EXPECT_NEAR(effects[0].selection, gain, 1e-9);
  EXPECT_NEAR(effects[0].substitutions / effects[0].mutations, gain / (1 - std::exp(-gain)), 1e-9);
}

TEST(PredictedFromSamplers, ARunThatLacksAVariableIsToldSo) {
  const DenseGene gene(kPredictedColumns);
  EXPECT_THROW((void)gene.predictor("mutsel")->replicate(gene.state({}, random_profiles(1, 1)).get()), InputError);
}

}  // namespace
}  // namespace codonbayes
