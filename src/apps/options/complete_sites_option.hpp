#pragma once

#include "codonbayes/data/alignment.hpp"
#include "command.hpp"

namespace codonbayes {

[[nodiscard]] OptionSpec complete_sites_option();

/// Does what that option asks, if it is given. Throws InputError if no site is left.
void keep_complete_sites(Request& request, Alignment& alignment);

}  // namespace codonbayes
