#include <gmock/gmock.h>
#include <hdf5.h>
#include <hdf5_hl.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "codonbayes/store/read.hpp"
#include "codonbayes/store/run_store.hpp"
#include "mcmc/toy_runs.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// The same unfinished run, after this many draws.
RunState after(std::size_t draws) {
  RunState state = run_to_end(toy_samplers(), planned({.warmup = 5, .draws = draws, .max_draws = 77}, 123));
  state.run.finished = false;
  state.run.analysis = {{"model", "toy"}, {"tree", "(Mús,b);\n"}, {"nothing", ""}};
  state.run.version = "9.8.7";
  state.run.seed = UINT64_MAX - 1;
  state.run.cpu_seconds = 0.5 * static_cast<double>(draws);
  return state;
}

auto fields(const Variable& variable) {
  return std::tie(variable.name, variable.description, variable.unit, variable.dimensions, variable.monitor,
                  variable.indexed_by, variable.table, variable.column);
}

bool same_schema(const Schema& first, const Schema& second) {
  const auto same = [](const auto& one, const auto& other) {
    return std::ranges::equal(one, other, {}, fields, fields);
  };
  const auto parts = [](const Dimension& dimension) { return std::tie(dimension.name, dimension.labels); };
  return same(first.draw, second.draw) && same(first.state, second.state) && same(first.constant, second.constant) &&
         std::ranges::equal(first.dimensions, second.dimensions, {}, parts, parts) &&
         first.constant_values == second.constant_values && first.tree == second.tree;
}

testing::AssertionResult same_state(const std::optional<RunState>& loaded, const RunState& expected) {
  if (!loaded) return testing::AssertionFailure() << "nothing was loaded";
  const auto header = [](const RunState& state) {
    return std::tie(state.run.analysis, state.run.version, state.run.seed, state.run.target_ess, state.run.cpu_seconds,
                    state.plan.warmup, state.plan.draws, state.plan.max_draws, state.warming_up);
  };
  const auto arrays = [](const ChainCheckpoint& chain) { return std::tie(chain.sampler, chain.warmup_draws); };
  if (header(*loaded) != header(expected)) return testing::AssertionFailure() << "the headers differ";
  if (!same_schema(loaded->run.schema, expected.run.schema)) return testing::AssertionFailure() << "the schemas differ";
  if (!std::ranges::equal(loaded->checkpoints, expected.checkpoints, {}, arrays, arrays)) {
    return testing::AssertionFailure() << "the checkpoints differ";
  }
  return same_draws(loaded->run, expected.run);
}

/// Makes writes fail as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int);
};

class Store : public testing::Test {
 public:
  RunStore store(bool replace = false) { return {path, replace, notices}; }

  /// As a killed process leaves it: the first length merged, and the others as checkpoints.
  void save_without_merging(const std::vector<std::size_t>& lengths) {
    RunStore writer = store(/*replace=*/true);
    for (const std::size_t draws : lengths) writer.checkpoint(after(draws));
  }

  /// Oldest first.
  [[nodiscard]] std::vector<fs::path> parts(const std::string& extension) const {
    std::vector<fs::path> paths;
    for (const auto& name : folder.names("run.h5.parts")) {
      if (name.ends_with(extension)) paths.push_back(folder / "run.h5.parts" / name);
    }
    return paths;
  }

  void expect_refusal(const std::string& cause) {
    EXPECT_THAT([&] { std::ignore = read_run(path); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("run.h5"), HasSubstr(cause))));
  }

  ScratchFolder folder;
  fs::path path = folder / "run.h5";
  Notices notices;
};

TEST_F(Store, OneFileGivesBackEverything) {
  for (const std::size_t draws : {1, 35, 20'001}) {  // The last has several chunks, one of them partly filled.
    const RunState state = after(draws);
    with_threads(2, [&] { store(/*replace=*/true).merge(state); });
    EXPECT_TRUE(same_state(store().load(), state));
    EXPECT_THAT(folder.names(), ElementsAre("run.h5"));
  }
  EXPECT_THAT(read_run(path).acceptance.at(0).rate, ElementsAre(1, 0.5, testing::IsNan()));
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Store, ARunInWarmupIsKept) {
  Runner runner(toy_samplers(), planned());
  RunStore writer = store();
  writer.merge(runner.snapshot());
  runner.advance([](const Progress&) { return false; });
  writer.checkpoint(runner.snapshot());
  ASSERT_TRUE(runner.state().warming_up);
  EXPECT_TRUE(same_state(writer.load(), runner.state()));
  EXPECT_EQ(read_run(path).draws, 0);
}

TEST_F(Store, CheckpointsContinueTheRunFileAndForgetDroppedStates) {
  save_without_merging({15, 18, 2000, 2600, 2601});
  EXPECT_EQ(parts(".checkpoint").size(), 2);
  EXPECT_TRUE(same_state(store().load(), after(2601)));
  EXPECT_TRUE(same_draws(read_run(path), after(2601).run));
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Store, PartsDoNotPileUp) {
  std::vector<std::size_t> lengths(80);
  std::iota(lengths.begin(), lengths.end(), 1);
  save_without_merging(lengths);
  EXPECT_LT(parts(".segment").size(), 20);
  EXPECT_TRUE(same_state(store().load(), after(80)));
}

TEST_F(Store, ADamagedOrMissingPartFallsBackWithANotice) {
  struct Case {
    const char* extension;
    std::size_t index;
    std::size_t draws_left;
  };
  for (const auto& [extension, index, draws_left] :
       {Case{".checkpoint", 1, 30}, {".segment", 2, 30}, {".segment", 0, 10}}) {
    for (const bool remove : {false, true}) {
      if (remove && extension == std::string(".checkpoint")) continue;  // That is a kill before it was written.
      save_without_merging({10, 20, 30, 40});
      const fs::path part = parts(extension).at(index);
      remove ? void(fs::remove(part)) : fs::resize_file(part, fs::file_size(part) / 2);
      notices.clear();
      EXPECT_TRUE(same_state(store().load(), after(draws_left)));
      EXPECT_THAT(notices, ElementsAre(AllOf(HasSubstr(part.string()), HasSubstr(remove ? "missing" : "damaged"))));
    }
  }
}

TEST_F(Store, AFlippedBitNeverGivesWrongValuesInSilence) {
  save_without_merging({10, 20, 40});
  const RunState earlier = after(20);
  const RunState latest = after(40);
  std::mt19937 random(1);
  for (const fs::path& file : {path, parts(".checkpoint").back(), parts(".segment").back()}) {
    const std::string sound = bytes_of(file);
    int detected = 0;
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = sound;
      const std::size_t place = random() % bytes.size();
      bytes[place] = static_cast<char>(bytes[place] ^ (1 << random() % 8));
      put_bytes(file, bytes);
      notices.clear();
      try {
        const auto loaded = store().load();
        EXPECT_TRUE(same_state(loaded, notices.empty() ? latest : earlier)) << file << " at " << place;
        detected += notices.empty() ? 0 : 1;
      } catch (const UnreadableRun&) {
        EXPECT_EQ(file, path);
        ++detected;
      }
    }
    EXPECT_GT(detected, 0) << file;
    put_bytes(file, sound);
  }
}

TEST_F(Store, PartsOfAnotherRunFileAreNotRead) {
  RunStore(folder / "other.h5", false, notices).merge(after(10));
  save_without_merging({10, 20});
  fs::copy_file(folder / "other.h5", path, fs::copy_options::overwrite_existing);
  EXPECT_TRUE(same_state(store().load(), after(10)));
}

TEST_F(Store, PartsWithoutTheirRunFileGetANotice) {
  save_without_merging({10, 20});
  fs::remove(path);
  RunStore writer = store();
  EXPECT_FALSE(writer.load());
  writer.merge(after(1));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("starting afresh")));
}

TEST_F(Store, AFailedWriteNamesTheFileAndLeavesTheLastCheckpoint) {
  const RunState later = after(500);
  for (const rlim_t limit : {0, 100, 20'000}) {
    RunStore writer = store(/*replace=*/true);
    writer.merge(after(10));
    writer.checkpoint(after(20));
    {
      const FileSizeLimit full(limit);
      EXPECT_THAT([&] { writer.checkpoint(later); }, ThrowsMessage<std::system_error>(HasSubstr(".segment")));
      EXPECT_THAT([&] { writer.merge(later); }, ThrowsMessage<std::system_error>(HasSubstr(path.string() + ":")));
    }
    EXPECT_TRUE(same_draws(read_run(path, notices), after(20).run));
    EXPECT_THAT(notices, IsEmpty());
    EXPECT_FALSE(fs::exists(folder / "run.h5.parts/writing"));
  }
}

TEST_F(Store, ASecondWriterIsRefusedUnderAnyName) {
  fs::create_symlink("run.h5", folder / "link.h5");
  {
    RunStore first = store();
    first.merge(after(10));
    const auto in_use = ThrowsMessage<InputError>(HasSubstr("in use"));
    EXPECT_THAT([&] { std::ignore = store().load(); }, in_use);
    EXPECT_THAT([&] { store(/*replace=*/true).merge(after(1)); }, in_use);
    EXPECT_THAT([&] { std::ignore = RunStore(folder / "link.h5", false, notices).load(); }, in_use);
    first.checkpoint(after(20));
  }
  EXPECT_TRUE(same_state(store().load(), after(20)));
}

TEST_F(Store, AFileThatAppearsBeforeTheFirstWriteIsNotReplaced) {
  RunStore slow = store();
  ASSERT_FALSE(slow.load());
  store().merge(after(10));
  EXPECT_THROW(slow.merge(after(1)), InputError);
  EXPECT_EQ(read_run(path).draws, 10);
}

TEST_F(Store, AReaderBesideAWriterAlwaysGetsASoundRun) {
  hbool_t thread_safe = false;
  H5is_library_threadsafe(&thread_safe);
  if (!thread_safe) GTEST_SKIP() << "this HDF5 library is not thread-safe";
  RunStore writer = store();
  writer.merge(after(1));
  std::atomic<bool> writing = true;
  const std::jthread thread([&] {
    for (std::size_t draws = 2; draws <= 60; ++draws)
      draws % 7 == 0 ? writer.merge(after(draws)) : writer.checkpoint(after(draws));
    writing = false;
  });
  while (writing) {
    Notices damage;
    const auto run = read_run(path, damage);
    EXPECT_TRUE(same_draws(run, after(run.draws).run));
    EXPECT_THAT(damage, IsEmpty());
  }
}

TEST_F(Store, WhatIsNotAReadableRunIsRefusedWithTheCause) {
  expect_refusal("No such file");
  put_bytes(path, "");
  expect_refusal("empty");
  put_bytes(path, ">Homo\nATG\n");
  expect_refusal("not an HDF5 file");
  H5Fclose(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  expect_refusal("some other HDF5 file");

  store(/*replace=*/true).merge(after(10));
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const int newer = 2;
  H5LTset_attribute_int(file, "/", "format_version", &newer, 1);
  H5Fclose(file);
  expect_refusal("format 2");

  store(/*replace=*/true).merge(after(10));
  fs::resize_file(path, fs::file_size(path) - 1);
  expect_refusal("cut short");
  fs::remove(path);
  fs::create_directory(path);
  expect_refusal("not an ordinary file");
  EXPECT_THROW(store(/*replace=*/true), InputError);
}

TEST_F(Store, ThePlainLibraryFindsTheDocumentedLayout) {
  const RunState state = after(25);
  store().merge(state);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const auto shape_of = [&](const char* name) {
    int rank = 0;
    H5LTget_dataset_ndims(file, name, &rank);
    std::vector<hsize_t> shape(rank);
    H5LTget_dataset_info(file, name, shape.data(), nullptr, nullptr);
    return shape;
  };
  const auto values_of = [&](const char* name) {
    const std::vector<hsize_t> shape = shape_of(name);
    std::vector<double> values(std::reduce(shape.begin(), shape.end(), hsize_t{1}, std::multiplies<>()));
    EXPECT_GE(H5LTread_dataset_double(file, name, values.data()), 0) << name;
    return values;
  };

  ASSERT_THAT(shape_of("posterior/length"), ElementsAre(4, 25, 3));
  EXPECT_EQ(values_of("posterior/length")[(2 * 25 + 7) * 3 + 1], state.run.chains[2].draws[1][7 * 3 + 1]);
  EXPECT_THAT(values_of("states/draw"), ElementsAre(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24));
  EXPECT_THAT(values_of("states/site"), ElementsAre(1, 2, 3));
  EXPECT_THAT(shape_of("constant_data/weight"), ElementsAre(3, 2));

  const std::vector<double> counts = values_of("states/component_count");
  const auto widest = static_cast<std::size_t>(std::ranges::max(counts));
  ASSERT_THAT(shape_of("states/profile"), ElementsAre(4, 13, widest, 2));
  const std::vector<double> profiles = values_of("states/profile");
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    EXPECT_EQ(std::isnan(profiles[index]), index / 2 % widest >= counts[index / 2 / widest]);
  }

  const hid_t length = H5Dopen2(file, "posterior/length", H5P_DEFAULT);
  unsigned axis = 0;
  for (const char* name : {"posterior/chain", "posterior/draw", "posterior/branch"}) {
    const hid_t scale = H5Dopen2(file, name, H5P_DEFAULT);
    EXPECT_GT(H5DSis_attached(length, scale, axis++), 0) << name;
    H5Dclose(scale);
  }
  H5Dclose(length);
  H5Fclose(file);
}

}  // namespace
}  // namespace codonbayes
