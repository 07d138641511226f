#include "codonbayes/input/find_taxon.hpp"

#include <algorithm>

#include "names.hpp"
#include "words.hpp"

namespace codonbayes {

std::size_t find_taxon(const Alignment& alignment, std::string_view name, const Location& where) {
  const std::string wanted = canonical_name(name);
  const auto found = std::ranges::find(alignment.taxa, wanted);
  if (found == alignment.taxa.end()) {
    throw InputError(where, "the alignment has no sequence named " + shown(name) + suggestion(wanted, alignment.taxa),
                     "give a name as the alignment spells it");
  }
  return found - alignment.taxa.begin();
}

}  // namespace codonbayes
