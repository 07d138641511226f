#include "complete_sites_option.hpp"

#include <fmt/core.h>

#include "codonbayes/data/complete_sites.hpp"

namespace codonbayes {

OptionSpec complete_sites_option() {
  return {"complete-sites", Kind::kFlag, "Use only the sites at which no sequence has a gap or an ambiguity"};
}

void keep_complete_sites(Request& request, Alignment& alignment) {
  if (!request.choices.flag("complete-sites")) return;
  const std::size_t masked = mask_incomplete_sites(alignment);
  if (masked == alignment.sites) {
    throw InputError(request.choices.options.at("complete-sites").where,
                     "every site has a gap or an ambiguity in some sequence",
                     "use all sites, or remove the sequences that are most incomplete");
  }
  if (masked == 0) return;
  request.notices.push_back(
      fmt::format("Incomplete sites are left out: {} of {}. The others keep their numbers.", masked, alignment.sites));
}

}  // namespace codonbayes
