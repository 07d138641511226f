#include "parts.hpp"

#include <utility>

#include "codonbayes/blocks/dated_branches.hpp"
#include "codonbayes/blocks/free_lengths.hpp"

namespace codonbayes {

Part<Branches> free_lengths() {
  return {free_length_options(), [](Declarations& declared, const Analysis& analysis) {
            return make_free_lengths(declared, analysis.settings, analysis.data.tree);
          }};
}

Part<Branches> dated_branches(Effect effect) {
  return {dated_branch_options(effect),
          [effect](Declarations& declared, const Analysis& analysis) {
            return make_dated_branches(declared, analysis.settings, analysis.data, effect);
          },
          [](Analysis& analysis) { add_implied_traits(analysis.fixed, analysis.data); }};
}

Part<SiteProfiles> site_profiles() {
  return {SiteProfiles::options(), [](Declarations& declared, const Analysis& analysis) {
            return SiteProfiles::make(declared, analysis.settings, analysis.data);
          }};
}

Part<SiteProfiles> flat_profiles() {
  return {{},
          [](Declarations& /*declared*/, const Analysis& analysis) { return SiteProfiles::make_flat(analysis.data); }};
}

Part<SiteOmegas> no_omega() {
  return {{}, [](Declarations& /*declared*/, const Analysis& analysis) {
            return std::make_unique<SiteOmegas>(analysis.data.alignment.sites);
          }};
}

Part<SiteOmegas> site_omegas(std::vector<Option> options,
                             std::unique_ptr<SiteOmegas> (*make)(Declarations&, const Settings&, std::size_t)) {
  return {std::move(options), [make](Declarations& declared, const Analysis& analysis) {
            return make(declared, analysis.settings, analysis.data.alignment.sites);
          }};
}

}  // namespace codonbayes
