#include "codonbayes/store/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>

#include "hdf5.hpp"
#include "load.hpp"
#include "parts.hpp"
#include "variables.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string cause, std::string remedy) {
  throw UnreadableRun({path.string()}, std::move(cause), std::move(remedy));
}

[[noreturn]] void refuse_as_no_run(const fs::path& path, std::string_view what) {
  refuse(path, fmt::format("this is not a CodonBayes run: it is {}", what), "give a file that 'codonbayes run' wrote");
}

void expect_hdf5(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) refuse_as_no_run(path, "not an ordinary file");
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, fmt::format("cannot open the run: {}", std::strerror(errno)), "check the path");
  constexpr std::string_view kSignature = "\211HDF\r\n\032\n";
  std::string start(kSignature.size(), '\0');
  file.read(start.data(), std::ssize(start));
  if (file.gcount() == 0) refuse_as_no_run(path, "empty");
  if (start != kSignature) refuse_as_no_run(path, "not an HDF5 file");
}

hdf5::Handle open_run_file(const fs::path& path) {
  expect_hdf5(path);
  hdf5::Handle file = hdf5::open_file(path);
  if (!is_run_file(file)) refuse_as_no_run(path, "some other HDF5 file");
  if (const auto version = format_version_of(file); version > kFormatVersion) {
    refuse(path,
           fmt::format("the run has format {}, and this CodonBayes reads formats up to {}", version, kFormatVersion),
           "use a newer CodonBayes");
  }
  return file;
}

/// Brings `state` up to a checkpoint. If a part cannot be read, it leaves `state` alone and says what is wrong.
bool continue_to(const fs::path& checkpoint_path, const Parts& parts, std::uint64_t file_id, Purpose purpose,
                 RunState& state, Notices& damage) {
  Checkpoint checkpoint;
  std::vector<ChainOutput> added(state.run.chains.size());
  fs::path part = checkpoint_path;
  try {
    checkpoint = read_checkpoint(hdf5::open_file(part), purpose);
    std::size_t draws = state.run.draws;
    while (draws < checkpoint.state.run.draws) {
      part = parts.segment(file_id, draws);
      draws += read_segment(hdf5::open_file(part), state.run.schema, added);
    }
    if (draws != checkpoint.state.run.draws) throw hdf5::Error("it has the wrong number of draws");
  } catch (const hdf5::Error& error) {
    const std::string cause = fs::exists(part) ? fmt::format("damaged ({})", error.what()) : "missing";
    const std::string finding = fmt::format("{} is {}", part.string(), cause);
    if (damage.empty() || damage.back() != finding) damage.push_back(finding);
    return false;
  }

  Run& run = checkpoint.state.run;
  run.analysis = std::move(state.run.analysis);
  run.schema = std::move(state.run.schema);
  run.chains = std::move(state.run.chains);
  for (std::size_t chain = 0; chain < run.chains.size(); ++chain) {
    append_draws(run.chains[chain], std::move(added[chain]));
    run.chains[chain].keep_states(
        [&](std::size_t draw) { return std::ranges::binary_search(checkpoint.state_draws, draw); });
  }
  state = std::move(checkpoint.state);
  return true;
}

RunState load_sound_run(const fs::path& path, Purpose purpose, Notices& notices) {
  const Parts parts(path);
  // A writer may replace the run file or remove parts meanwhile. That is no damage, and calls for another try.
  constexpr int kTries = 20;
  for (int attempt = 1;; ++attempt) {
    const hdf5::Handle file = open_run_file(path);
    const std::uint64_t file_id = file_id_of(file);
    RunState state = read_run_file(file, purpose);
    const std::vector<fs::path> checkpoints = parts.checkpoints(file_id);
    Notices damage;
    const bool continued = std::ranges::any_of(checkpoints, [&](const fs::path& checkpoint) {
      return continue_to(checkpoint, parts, file_id, purpose, state, damage);
    });
    if (continued && damage.empty()) return state;
    const bool changed = parts.checkpoints(file_id) != checkpoints || file_id_of(open_run_file(path)) != file_id;
    if (changed && attempt < kTries) continue;
    for (const auto& finding : damage) {
      notices.push_back(fmt::format("{}; using the earlier checkpoint at iteration {}.", finding, state.iterations()));
    }
    return state;
  }
}

}  // namespace

RunState load_run(const fs::path& path, Purpose purpose, Notices& notices) {
  try {
    return load_sound_run(follow_link(path), purpose, notices);
  } catch (const hdf5::Error& error) {
    const bool cut_short = std::string_view(error.what()).starts_with("truncated file");
    refuse(path, cut_short ? "the file is cut short" : fmt::format("the file is damaged ({})", error.what()),
           "copy it again from where it was made, or repeat the run with --force");
  }
}

Run read_run(const fs::path& path, Notices& notices) { return load_run(path, Purpose::kSummarize, notices).run; }

Run read_run(const fs::path& path) {
  Notices unheard;
  return read_run(path, unheard);
}

}  // namespace codonbayes
