#include "codonbayes/input/tree_calibrations.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

Dataset with_labels(const std::string& tree, const std::vector<std::string>& outgroup = {}) {
  Notices notices;
  return load_dataset(
      {.alignment = "alignment", .tree = "tree", .calibrations = kCalibrationsInTree, .outgroup = outgroup}, notices,
      [&](const std::filesystem::path& path) { return path == "tree" ? tree : kFasta; });
}

Calibration read_label(const std::string& label) {
  return with_labels("((ant,bee)" + label + ",(cow,dog));").calibrations.at(0);
}

std::string refusal_of_label(const std::string& label) {
  return refusal_of([&] { read_label(label); });
}

TEST(CalibrationLabels, ReadsEverySpellingOfBounds) {
  for (const char* label : {"'B(0.06,0.08)'", "\"B( .06, 8e-2 )\"", "'B{0.06,0.08}'", "'>.06<.08'", " '>0.06 <0.08' ",
                            ">0.06<0.08", "'<0.08>0.06':0.5"}) {
    EXPECT_EQ(read_label(label), (Calibration{1, 0.06, 0.08})) << label;
  }
  EXPECT_EQ(read_label("'B(1,2,1e-300,0.1)'"), (Calibration{1, 1, 2, 1e-300, 0.1}));
  EXPECT_EQ(read_label("'L(3)'"), (Calibration{1, 3}));
  EXPECT_EQ(read_label("'>3'"), (Calibration{1, 3}));
  EXPECT_EQ(read_label("'L(3,0.1,1,0.01)'"), (Calibration{1, 3, INFINITY, 0.01}));
  EXPECT_EQ(read_label("'U(3,0.2)'"), (Calibration{1, 0, 3, {}, 0.2}));
  EXPECT_EQ(read_label(" @0.5"), (Calibration{1, 0.5, 0.5}));
  EXPECT_EQ(read_label("'<3'"), (Calibration{1, 0, 3}));
}

TEST(CalibrationLabels, AreNoNamesAndFollowPruning) {
  const Dataset data = with_labels("5 1\n(((elk,(ant,bee)'>1')'>1',cow)Clade,dog)'<9';");
  EXPECT_EQ(to_texts(data).at("tree"), "(((ant,bee)N2,cow)Clade,dog)Root;");
  EXPECT_EQ(data.calibrations, (std::vector<Calibration>{{0, 0, 9}, {2, 1}}));
  EXPECT_THAT(Inputs{.tree = "((ant,bee)'G(2,3)',(cow,dog));"}.notices(), says("not used as calibrations"));
}

TEST(CalibrationLabels, RefusesWhatCannotBeHonoured) {
  for (const char* label : {"'G(2,3)'", "'ST(1,2,3,4)'", "'SN{1,2,3}'"})
    EXPECT_THAT(refusal_of_label(label), says("tree:1:11", "not supported")) << label;
  for (const char* label : {"'B(1)'", "'B(1,x)'", "'#1 B(1,2)'", "'>1>2'", "'U(1,0.1,3)'", "'>0,06'", "@-1"})
    EXPECT_THAT(refusal_of_label(label), says("cannot be read")) << label;
  EXPECT_THAT(refusal_of_label("'L(3,0.5,2)'"), says("--calibration-offset"));
  EXPECT_THAT(refusal_of_label("'B(2,1)'"), says("above its upper bound"));
  EXPECT_THAT(refusal_of([] { with_labels("((ant,bee)'>5',(cow,dog))'<4';"); }), says("at least 5 old"));
  EXPECT_THAT(refusal_of([] { with_labels("((ant,bee)'>1',(cow,dog))'<4';", {"ant"}); }), says("moves the root"));
}

}  // namespace
}  // namespace codonbayes
