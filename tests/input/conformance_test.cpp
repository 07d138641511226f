// Every row of the two tables of cases in ../shared/inputs, by the rules of the README there.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "codonbayes/input/load.hpp"
#include "m0.hpp"

namespace codonbayes {
namespace {

std::filesystem::path shared(const std::string& name) {
  return std::filesystem::path(CODONBAYES_SOURCE_DIR) / "../shared" / name;
}
std::filesystem::path input(const std::string& name) { return shared("inputs/" + name); }

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::vector<std::string>> read_cases(const std::string& name) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(input(name));
  for (std::string line; std::getline(file, line);) rows.push_back(split(line, '\t'));
  rows.erase(rows.begin());
  return rows;
}

/// In any letter case, and a number must stand alone.
bool mentions(std::string text, std::string item) {
  for (std::string* both : {&text, &item})
    std::ranges::transform(*both, both->begin(), [](unsigned char c) { return std::tolower(c); });
  text = ' ' + text + ' ';
  const bool is_number = item.find_first_not_of("0123456789.") == std::string::npos;
  for (std::size_t at = text.find(item); at != std::string::npos; at = text.find(item, at + 1)) {
    if (!is_number || (std::isdigit(text[at - 1]) == 0 && std::isdigit(text[at + item.size()]) == 0)) return true;
  }
  return false;
}

/// The data as statements that do not depend on the order of taxa or of children.
std::set<std::string> facts(const Dataset& data) {
  std::set<std::string> all;
  Alignment as_models_see_it = data.alignment;
  as_models_see_it.unknown.clear();
  const auto fasta = split(to_fasta(as_models_see_it, data.code), '\n');
  for (std::size_t taxon = 0; taxon < data.alignment.taxa.size(); ++taxon) {
    all.insert(fasta[2 * taxon] + ' ' + fasta[2 * taxon + 1]);
    for (const Trait& trait : data.traits)
      all.insert(fmt::format("{} {} {}", fasta[2 * taxon], trait.name, trait.values[taxon]));
  }
  const std::vector<int> ends = data.tree.subtree_ends();
  const auto clade = [&](int top) {
    std::set<std::string> tips;
    for (int node = top; node < ends[top]; ++node) {
      if (data.tree.is_tip(node)) tips.insert(data.alignment.taxa[data.tree.nodes[node].taxon]);
    }
    return testing::PrintToString(tips);
  };
  for (int node = 0; node < data.tree.size(); ++node)
    all.insert(fmt::format("{}:{}", clade(node), data.tree.nodes[node].length.value_or(-1)));
  for (const Calibration& bounds : data.calibrations)
    all.insert(fmt::format("{} {} {}", clade(bounds.node), bounds.lower, bounds.upper));
  return all;
}

void expect_refusal(const InputFiles& files, const std::string& items) {
  try {
    Notices notices;
    std::ignore = load_dataset(files, notices);
    ADD_FAILURE() << "accepted";
  } catch (const InputError& error) {
    std::string message;  // Without the places, whose numbers and file names could match by chance.
    for (const Fault& fault : error.faults()) message += fault.cause + '\n' + fault.remedy + '\n';
    for (const std::string& item : split(items, ',')) EXPECT_TRUE(mentions(message, item)) << item << " in " << message;
  }
}

void check_details(const Dataset& data, const Notices& notices, const std::string& detail) {
  const double log_likelihood = m0_log_likelihood(data);
  EXPECT_TRUE(std::isfinite(log_likelihood));
  if (const std::size_t at = detail.find("lnL "); at != std::string::npos) {
    EXPECT_NEAR(log_likelihood, std::stod(detail.substr(at + 4)), 1e-6);  // Six decimals are given.
  }
  if (mentions(detail, "notice")) {
    EXPECT_FALSE(notices.empty());
  }
  if (const std::size_t at = detail.find("notice naming "); at != std::string::npos) {
    EXPECT_TRUE(mentions(testing::PrintToString(notices), split(detail.substr(at + 14), ',').front()));
  }
  const auto marked = std::ranges::count(data.tree.nodes, 1, &Node::mark);
  EXPECT_EQ(marked, mentions(detail, "two branches") ? 2 : 3 * static_cast<int>(mentions(detail, "three branches")));
}

/// `compared` is the one of the `clean` files that `same-as` replaces.
void check_case(const InputFiles& files, const InputFiles& clean, std::filesystem::path InputFiles::*compared,
                const std::string& expect, const std::string& detail) {
  if (expect == "error") return expect_refusal(files, detail);
  Notices notices;
  Dataset data;
  ASSERT_NO_THROW(data = load_dataset(files, notices));
  check_details(data, notices, detail);
  EXPECT_EQ(to_texts(from_texts(to_texts(data))), to_texts(data));
  if (expect == "ok") return;
  InputFiles reference = clean;
  if (expect != "same") reference.*compared = input(split(expect, ':').at(1));
  EXPECT_EQ(facts(data), facts(load_dataset(reference, notices)));
}

class Conformance : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(input("cases.tsv"))) GTEST_SKIP() << "../shared is absent";
  }
};

TEST_F(Conformance, AlignmentsAndTrees) {
  const auto cases = read_cases("cases.tsv");
  ASSERT_FALSE(cases.empty());
  for (const auto& row : cases) {
    SCOPED_TRACE(row.at(0));
    const int code = row.at(3).empty() ? 1 : std::stoi(split(row[3], ' ').at(1));
    check_case({.alignment = input(row[1]), .tree = input(row[2]), .genetic_code = code},
               {.alignment = input("clean.fasta"), .tree = input("clean.nwk"), .genetic_code = code},
               &InputFiles::alignment, row.at(4), row.at(5));
  }
}

TEST_F(Conformance, Tables) {
  const auto cases = read_cases("table-cases.tsv");
  ASSERT_FALSE(cases.empty());
  for (const auto& row : cases) {
    SCOPED_TRACE(row.at(0));
    const auto table = row.at(1) == "traits" ? &InputFiles::traits : &InputFiles::calibrations;
    InputFiles files{.alignment = input("clean.fasta"), .tree = input("clean.nwk")};
    InputFiles reference = files;
    files.*table = input(row.at(2));
    reference.*table = input("clean." + row[1] + ".tsv");
    check_case(files, reference, table, row.at(3), row.at(4));
  }
}

TEST_F(Conformance, PlacentalMammals) {
  Notices notices;
  InputFiles files{.alignment = shared("data/placental/alignment.fasta"),
                   .tree = shared("data/placental/tree.nwk"),
                   .traits = shared("data/placental/traits.tsv"),
                   .calibrations = shared("data/placental/calibrations.tsv")};
  const Dataset data = load_dataset(files, notices);
  EXPECT_THAT(notices, testing::Contains(testing::HasSubstr("codon 1222 of 'Mus' (TAA)")));
  EXPECT_EQ(data.alignment.taxa.size(), 73U);
  EXPECT_EQ(data.alignment.sites, 5039U);
  EXPECT_EQ(data.traits.size(), 3U);
  ASSERT_EQ(data.calibrations.size(), 10U);
  EXPECT_EQ(data.calibrations.front(), (Calibration{.node = 0, .lower = 100, .upper = 108}));
  files.alignment.replace_extension("phy");
  EXPECT_TRUE(load_dataset(files, notices).alignment == data.alignment);
}

TEST_F(Conformance, PrimateCalibrationsHaveTails) {
  Notices notices;
  const Dataset data = load_tree_alone(
      {.tree = shared("data/primate-dating/tree.nwk"), .calibrations = shared("data/primate-dating/calibrations.tsv")},
      1, notices);
  EXPECT_EQ(data.calibrations, (std::vector<Calibration>{
                                   {0, 0, 1, 0, 0.025}, {1, 0.12, 0.16, 0.025, 0.025}, {3, 0.06, 0.08, 0.025, 0.025}}));
}

}  // namespace
}  // namespace codonbayes
