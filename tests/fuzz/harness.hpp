#pragma once

#include <string>

// One function for each parser. Any text must either raise InputError or give a dataset that keeps its promises;
// everything else aborts.
namespace codonbayes::fuzz {

void fasta(const std::string& text);
void phylip(const std::string& text);
void nexus(const std::string& text);
void clustal(const std::string& text);
void newick(const std::string& text);
void nexus_tree(const std::string& text);
void profiles(const std::string& text);
void traits(const std::string& text);
void calibrations(const std::string& text);
void residues(const std::string& text);
void partitions(const std::string& text);
void matrix(const std::string& text);
void text_file(const std::string& bytes);

}  // namespace codonbayes::fuzz
