#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {
namespace {

struct Table {
  int number;
  std::string_view name;
  std::string_view amino_acids;  ///< In NCBI's order of nucleotides, TCAG.
};

// In codes 27, 28 and 31 some codons are a stop only near the end of a transcript. They are sense codons here.
constexpr std::array kTables = {
    Table{1, "standard", "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{2, "vertebrate mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIMMTTTTNNKKSS**VVVVAAAADDEEGGGG"},
    Table{3, "yeast mitochondrial", "FFLLSSSSYY**CCWWTTTTPPPPHHQQRRRRIIMMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{4, "mold and protozoan mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{5, "invertebrate mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIMMTTTTNNKKSSSSVVVVAAAADDEEGGGG"},
    Table{6, "ciliate nuclear", "FFLLSSSSYYQQCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{9, "echinoderm mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNNKSSSSVVVVAAAADDEEGGGG"},
    Table{10, "euplotid nuclear", "FFLLSSSSYY**CCCWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{11, "bacterial and plastid", "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{12, "alternative yeast nuclear", "FFLLSSSSYY**CC*WLLLSPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{13, "ascidian mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIMMTTTTNNKKSSGGVVVVAAAADDEEGGGG"},
    Table{14, "alternative flatworm mitochondrial", "FFLLSSSSYYY*CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNNKSSSSVVVVAAAADDEEGGGG"},
    Table{15, "Blepharisma macronuclear", "FFLLSSSSYY*QCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{16, "chlorophycean mitochondrial", "FFLLSSSSYY*LCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{21, "trematode mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIMMTTTTNNNKSSSSVVVVAAAADDEEGGGG"},
    Table{22, "Scenedesmus mitochondrial", "FFLLSS*SYY*LCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{23, "Thraustochytrium mitochondrial", "FF*LSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{24, "Rhabdopleuridae mitochondrial", "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSSKVVVVAAAADDEEGGGG"},
    Table{25, "SR1 and Gracilibacteria", "FFLLSSSSYY**CCGWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{26, "Pachysolen nuclear", "FFLLSSSSYY**CC*WLLLAPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{27, "karyorelict nuclear", "FFLLSSSSYYQQCCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{28, "Condylostoma nuclear", "FFLLSSSSYYQQCCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{29, "Mesodinium nuclear", "FFLLSSSSYYYYCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{30, "peritrich nuclear", "FFLLSSSSYYEECC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{31, "Blastocrithidia nuclear", "FFLLSSSSYYEECCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{32, "Balanophoraceae plastid", "FFLLSSSSYY*WCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"},
    Table{33, "Cephalodiscidae mitochondrial", "FFLLSSSSYYY*CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSSKVVVVAAAADDEEGGGG"},
};

}  // namespace

std::string codon_letters(int codon) {
  return {kNucleotideLetters[codon >> 4], kNucleotideLetters[(codon >> 2) & 3], kNucleotideLetters[codon & 3]};
}

GeneticCode::GeneticCode() : GeneticCode(kTables[0].number, kTables[0].name, kTables[0].amino_acids) {}

GeneticCode::GeneticCode(int number, std::string_view name, std::string_view amino_acids)
    : number_(number), name_(name) {
  constexpr std::string_view kNcbiOrder = "TCAG";
  for (int codon = 0; codon < kCodons; ++codon) {
    std::size_t position = 0;
    for (const char letter : codon_letters(codon)) position = 4 * position + kNcbiOrder.find(letter);
    const char letter = amino_acids[position];
    amino_acid_[codon] =
        static_cast<std::int8_t>(letter == '*' ? kStop : static_cast<int>(kAminoAcidLetters.find(letter)));
  }
}

std::optional<GeneticCode> GeneticCode::from_ncbi(int number) {
  for (const Table& table : kTables) {
    if (table.number == number) return GeneticCode(table.number, table.name, table.amino_acids);
  }
  return std::nullopt;
}

std::vector<GeneticCode> GeneticCode::all() {
  std::vector<GeneticCode> codes;
  codes.reserve(kTables.size());
  for (const Table& table : kTables) codes.push_back(GeneticCode(table.number, table.name, table.amino_acids));
  return codes;
}

CodonSet GeneticCode::sense_codons() const {
  CodonSet sense = 0;
  for (int codon = 0; codon < kCodons; ++codon) {
    if (!is_stop(codon)) sense |= CodonSet{1} << codon;
  }
  return sense;
}

}  // namespace codonbayes
