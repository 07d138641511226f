#pragma once

#include <array>
#include <string_view>

namespace codonbayes {

struct Citation {
  std::string_view models;  ///< Their names, separated by spaces.
  std::string_view authors;
  int year;
  std::string_view source;
};

/// What a report's methods cite for each model.
inline constexpr auto kCitations = std::to_array<Citation>({
    {"mutsel mutsel-omega mutsel-ne", "Halpern and Bruno", 1998, "Mol. Biol. Evol. 15:910"},
    {"mutsel mutsel-omega mutsel-ne", "Rodrigue, Philippe and Lartillot", 2010, "PNAS 107:4629"},
    {"mutsel-omega", "Rodrigue, Latrille and Lartillot", 2021, "Mol. Biol. Evol. 38:1199"},
    {"mutsel-ne", "Latrille, Lanore and Lartillot", 2021, "Mol. Biol. Evol. 38:4573"},
    {"node-omega site-omega dp-omega class-omega fel", "Muse and Gaut", 1994, "Mol. Biol. Evol. 11:715"},
    {"node-omega mutsel-ne", "Lartillot and Poujol", 2011, "Mol. Biol. Evol. 28:729"},
    {"dp-omega", "Huelsenbeck, Jain, Frost and Kosakovsky Pond", 2006, "PNAS 103:6263"},
    {"m0", "Goldman and Yang", 1994, "Mol. Biol. Evol. 11:725"},
    {"m1a m2a m3 m7 m8 m8a", "Yang, Nielsen, Goldman and Pedersen", 2000, "Genetics 155:431"},
    {"m1a m2a m8 branch-site-a", "Yang, Wong and Nielsen", 2005, "Mol. Biol. Evol. 22:1107"},
    {"m8a", "Swanson, Nielsen and Yang", 2003, "Mol. Biol. Evol. 20:18"},
    {"m2a-rel", "Weadick and Chang", 2012, "Mol. Biol. Evol. 29:1297"},
    {"branch free-ratio", "Yang", 1998, "Mol. Biol. Evol. 15:568"},
    {"branch-site-a branch-site-a-null", "Zhang, Nielsen and Yang", 2005, "Mol. Biol. Evol. 22:2472"},
    {"clade-c clade-d", "Bielawski and Yang", 2004, "J. Mol. Evol. 59:121"},
    {"fmutsel fmutsel0", "Yang and Nielsen", 2008, "Mol. Biol. Evol. 25:568"},
    {"jc69", "Jukes and Cantor", 1969, "Mammalian Protein Metabolism 3:21"},
    {"k80", "Kimura", 1980, "J. Mol. Evol. 16:111"},
    {"f81", "Felsenstein", 1981, "J. Mol. Evol. 17:368"},
    {"f84", "Felsenstein and Churchill", 1996, "Mol. Biol. Evol. 13:93"},
    {"hky85", "Hasegawa, Kishino and Yano", 1985, "J. Mol. Evol. 22:160"},
    {"t92", "Tamura", 1992, "Mol. Biol. Evol. 9:678"},
    {"tn93", "Tamura and Nei", 1993, "Mol. Biol. Evol. 10:512"},
    {"sym", "Zharkikh", 1994, "J. Mol. Evol. 39:315"},
    {"gtr", "Yang", 1994, "J. Mol. Evol. 39:105"},
    {"dayhoff", "Dayhoff, Schwartz and Orcutt", 1978, "Atlas of Protein Sequence and Structure 5(3):345"},
    {"jtt", "Jones, Taylor and Thornton", 1992, "Comput. Appl. Biosci. 8:275"},
    {"wag", "Whelan and Goldman", 2001, "Mol. Biol. Evol. 18:691"},
    {"lg", "Le and Gascuel", 2008, "Mol. Biol. Evol. 25:1307"},
    {"aa-gtr", "Yang, Nielsen and Hasegawa", 1998, "Mol. Biol. Evol. 15:1600"},
    {"fel", "Kosakovsky Pond and Frost", 2005, "Mol. Biol. Evol. 22:1208"},
});

}  // namespace codonbayes
