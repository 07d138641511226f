#include "codonbayes/blocks/site_profiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "allocation.hpp"
#include "profile_mixture.hpp"

namespace codonbayes {
namespace {

class GivenProfiles : public SiteProfiles {
 public:
  GivenProfiles(std::vector<Profile> profiles, std::vector<int> site_column)
      : log_profiles_(std::move(profiles)),
        site_column_(std::move(site_column)),
        log_fitness_(kAminoAcids, static_cast<int>(log_profiles_.size())) {
    for (int column = 0; column < log_fitness_.columns(); ++column) {
      for (int a = 0; a < kAminoAcids; ++a) {
        log_profiles_[column][a] = std::log(log_profiles_[column][a]);
        log_fitness_[a][column] = static_cast<float>(log_profiles_[column][a]);
      }
    }
  }

  [[nodiscard]] std::span<const int> site_column() const override { return site_column_; }
  [[nodiscard]] const FloatMatrix& log_fitness() const override { return log_fitness_; }
  [[nodiscard]] AminoAcidVector log_profile(int column) const override { return log_profiles_[column]; }
  void declare_by_column(Declarations& declared, const std::string& name, const std::string& description,
                         Declarations::Getter getter) const override {
    declared.thinned(
        {.name = "site_" + name, .description = description, .dimensions = {"site"}, .table = "sites", .column = name},
        [this, getter = std::move(getter)] {
          const std::vector<double> values = getter();
          std::vector<double> by_site(site_column_.size());
          std::ranges::transform(site_column_, by_site.begin(), [&](int column) { return values[column]; });
          return by_site;
        });
  }

 protected:
  std::vector<AminoAcidVector> log_profiles_;
  std::vector<int> site_column_;
  FloatMatrix log_fitness_;
};

std::vector<double> one_after_another(const std::vector<Profile>& profiles) {
  std::vector<double> values;
  for (const Profile& profile : profiles) values.insert(values.end(), profile.begin(), profile.end());
  return values;
}

/// Given profiles that each site chooses among, with weights from stick-breaking. All are columns, with a site or not.
class ProfileList final : public GivenProfiles {
 public:
  ProfileList(Declarations& declared, const Settings& settings, const Dataset& data)
      : GivenProfiles(data.profiles, std::vector<int>(data.alignment.sites)) {
    Settings cut = settings;
    cut.at("max-components") = long{columns()};
    partition_ = PartitionPrior::make(declared, cut);
    declared.dimension("component", {});
    declared.derived_scalar({"components", "number of profiles that have a site", "", {}, Monitor::kSupporting},
                            [this] {
                              const std::vector<int> sizes = column_sizes();
                              return static_cast<double>(columns() - std::ranges::count(sizes, 0));
                            });
    const auto choices = [this] { return vector_of<double>(site_column_); };
    declared.thinned({"allocation", "each site's profile, from 0", "", {"site"}}, choices);
    declared.hidden("allocation", choices,
                    [this](const std::vector<double>& saved) { site_column_ = vector_of<int>(saved); });
    declared.thinned({"profiles", "given profile", "", {"component", "amino_acid"}, {}, "allocation", "profiles"},
                     [values = one_after_another(data.profiles)] { return values; });
  }

  void start(std::uint64_t /*chain*/, Stream& stream) override {
    for (int& column : site_column_) column = stream.below(columns());
  }
  void draw_from_prior(Stream& stream) override {
    site_column_ = partition_->draw_from_prior(static_cast<int>(site_column_.size()), stream);
  }
  [[nodiscard]] int sweeps_in_round(double effort) const override { return static_cast<int>(std::ceil(3 * effort)); }
  void allocate(const SiteStatistics& sites, const CodonMutation& mutation, OmegaChoice /*omegas*/,
                Randomness& random) override {
    Stream stream = random.stream();
    const std::vector<float> log_weights = partition_->draw_candidates(column_sizes(), stream);
    draw_allocation(sites, table(mutation, sites.levels()), log_weights, random.family(), site_column_);
  }

 private:
  std::unique_ptr<PartitionPrior> partition_;
};

std::unique_ptr<SiteProfiles> make_measured(Declarations& declared, const std::vector<Profile>& profiles) {
  declared.constant({.name = "profiles",
                     .description = "measured amino-acid profile",
                     .dimensions = {"site", "amino_acid"},
                     .table = "profiles"},
                    one_after_another(profiles));
  std::vector<int> site_column(profiles.size());
  std::iota(site_column.begin(), site_column.end(), 0);
  return std::make_unique<GivenProfiles>(profiles, std::move(site_column));
}

double entropy(const AminoAcidVector& log_profile) {
  double sum = 0;
  for (const double log_value : log_profile) sum -= log_value > -40 ? log_value * std::exp(log_value) : 0;
  return sum;
}

}  // namespace

std::vector<Option> SiteProfiles::options() {
  std::vector<Option> options = PartitionPrior::options();
  for (const Option& option : ProfileBase::options()) options.push_back(option);
  return options;
}

std::unique_ptr<SiteProfiles> SiteProfiles::make(Declarations& declared, const Settings& settings,
                                                 const Dataset& data) {
  declared.dimension("amino_acid", letter_labels(kAminoAcidLetters));
  std::unique_ptr<SiteProfiles> profiles;
  if (data.profiles.empty()) {
    profiles = std::make_unique<ProfileMixture>(declared, settings, data);
  } else {
    refuse_changed(settings, options(), "", "has no effect on measured profiles", "leave out --profiles");
    profiles = data.profiles.size() < data.alignment.sites ? std::make_unique<ProfileList>(declared, settings, data)
                                                           : make_measured(declared, data.profiles);
  }
  declared.derived_scalar(
      {"site_entropy", "entropy of a site's profile, mean over sites", "nats", {}, Monitor::kSupporting},
      [&made = *profiles] { return made.mean_over_sites(made.by_column(entropy)); });
  return profiles;
}

std::unique_ptr<SiteProfiles> SiteProfiles::make_flat(const Dataset& data) {
  Profile flat;
  flat.fill(1.0 / kAminoAcids);
  return std::make_unique<GivenProfiles>(std::vector{flat}, std::vector<int>(data.alignment.sites));
}

std::vector<int> SiteProfiles::column_sizes() const {
  std::vector<int> sizes(columns());
  for (const int column : site_column()) ++sizes[column];
  return sizes;
}

FloatMatrix SiteProfiles::table(const CodonMutation& mutation, const StrengthLevels& levels) const {
  FloatMatrix table;
  tabulate_fitness(mutation, levels, log_fitness(), table);
  return table;
}

std::vector<double> SiteProfiles::by_column(const std::function<double(const AminoAcidVector&)>& of_log_profile) const {
  std::vector<double> values(columns());
  for (int column = 0; column < columns(); ++column) values[column] = of_log_profile(log_profile(column));
  return values;
}

double SiteProfiles::mean_over_sites(std::span<const double> by_column) const {
  double sum = 0;
  for (const int column : site_column()) sum += by_column[column];
  return sum / static_cast<double>(site_column().size());
}

}  // namespace codonbayes
