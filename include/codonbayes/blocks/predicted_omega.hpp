#pragma once

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/nucleotide_mutation.hpp"
#include "codonbayes/blocks/site_profiles.hpp"

namespace codonbayes {

/// omega0 of the gene and of each site. Where population size varies, these are at its geometric mean over the length
/// of the tree, which unlike the root's size is well determined.
void declare_omega0(Declarations& declared, const NucleotideMutation& mutation, const SiteProfiles& profiles,
                    const Branches& branches);

/// omega0 of the gene at each branch's own population size.
void declare_branch_omega0(Declarations& declared, const NucleotideMutation& mutation, const SiteProfiles& profiles,
                           const Branches& branches);

}  // namespace codonbayes
