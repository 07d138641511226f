#include "layout.hpp"

#include <optional>
#include <string>

#include "hdf5.hpp"
#include "metadata.hpp"
#include "variables.hpp"

namespace codonbayes {
namespace {

using hdf5::Handle;

const std::string kFormat = "CodonBayes run";

std::optional<std::size_t> optional_count(hid_t object, const char* name) {
  if (!hdf5::has_attribute(object, name)) return std::nullopt;
  return hdf5::get_count(object, name);
}

void write_resumption(hid_t file, const RunState& state) {
  const Handle group = hdf5::create_group(file, "checkpoint");
  hdf5::set_count(group, "warming_up", state.warming_up ? 1 : 0);
  if (state.plan.warmup) hdf5::set_count(group, "fixed_warmup", *state.plan.warmup);
  if (state.plan.draws) hdf5::set_count(group, "fixed_draws", *state.plan.draws);
  hdf5::set_count(group, "max_draws", state.plan.max_draws);

  const PackedCheckpoints packed = pack(state.checkpoints);
  hdf5::write_text(group, "index", packed.index);
  hdf5::attach_dimension(hdf5::write_array(group, "arrays", {packed.values.size()}, packed.values), 0,
                         hdf5::write_unlabelled_dimension(group, "position", packed.values.size()));
}

void read_resumption(hid_t file, RunState& state) {
  const Handle group = hdf5::open(file, "checkpoint");
  state.warming_up = hdf5::get_count(group, "warming_up") != 0;
  state.plan = {.warmup = optional_count(group, "fixed_warmup"),
                .draws = optional_count(group, "fixed_draws"),
                .max_draws = hdf5::get_count(group, "max_draws")};
  state.checkpoints = unpack({hdf5::read_text(group, "index"), hdf5::read_array(hdf5::open(group, "arrays"))});
}

/// What a run file and a checkpoint have in common.
void write_progress(hid_t file, const RunState& state) {
  const Run& run = state.run;
  hdf5::set_word(file, "version", run.version);
  hdf5::set_count(file, "seed", run.seed);
  hdf5::set_count(file, "warmup", run.warmup);
  hdf5::set_count(file, "draws", run.draws);
  hdf5::set_count(file, "finished", run.finished ? 1 : 0);
  hdf5::set_real(file, "target_ess", run.target_ess);
  hdf5::set_real(file, "cpu_seconds", run.cpu_seconds);
  hdf5::write_text(hdf5::create_group(file, "metadata"), "acceptance", acceptance_to_text(run.acceptance));
  write_resumption(file, state);
}

RunState read_progress(hid_t file, Purpose purpose) {
  RunState state;
  Run& run = state.run;
  run.version = hdf5::get_word(file, "version");
  run.seed = hdf5::get_count(file, "seed");
  run.warmup = hdf5::get_count(file, "warmup");
  run.draws = hdf5::get_count(file, "draws");
  run.finished = hdf5::get_count(file, "finished") != 0;
  run.target_ess = hdf5::get_real(file, "target_ess");
  run.cpu_seconds = hdf5::get_real(file, "cpu_seconds");
  run.acceptance = acceptance_from_text(hdf5::read_text(file, "metadata/acceptance"));
  if (purpose == Purpose::kResume) read_resumption(file, state);
  return state;
}

}  // namespace

void write_run_file(hid_t file, const RunState& state, std::uint64_t file_id) {
  const Run& run = state.run;
  hdf5::set_word(file, "format", kFormat);
  hdf5::set_count(file, "format_version", kFormatVersion);
  hdf5::set_count(file, "file_id", file_id);
  hdf5::set_count(file, "chains", run.chains.size());
  write_progress(file, state);
  hdf5::write_text(file, "metadata/schema", schema_to_text(run.schema));
  const Handle inputs = hdf5::create_group(file, "inputs");
  for (const auto& [name, text] : run.analysis) hdf5::write_text(inputs, name, text);
  write_constants(file, run.schema);
  if (run.draws > 0) write_draws(file, run, 0);
}

bool is_run_file(hid_t file) {
  if (!hdf5::has_attribute(file, "format") || !hdf5::has_attribute(file, "format_version")) return false;
  return hdf5::get_word(file, "format") == kFormat;
}

std::uint64_t format_version_of(hid_t file) { return hdf5::get_count(file, "format_version"); }

std::uint64_t file_id_of(hid_t file) { return hdf5::get_count(file, "file_id"); }

RunState read_run_file(hid_t file, Purpose purpose) {
  RunState state = read_progress(file, purpose);
  Run& run = state.run;
  const Handle inputs = hdf5::open(file, "inputs");
  for (const auto& name : hdf5::member_names(inputs)) run.analysis[name] = hdf5::read_text(inputs, name);
  run.schema = schema_from_text(hdf5::read_text(file, "metadata/schema"));
  run.schema.constant_values = read_constants(file, run.schema);
  run.chains.assign(hdf5::get_count(file, "chains"),
                    {.draws = Values(run.schema.draw.size()), .states = {}, .state_draws = {}});
  if (run.draws > 0) read_draws(file, run.schema, run.draws, run.chains);
  return state;
}

void write_segment(hid_t file, const Run& run, std::size_t first_draw) {
  hdf5::set_count(file, "draws", run.draws - first_draw);
  write_draws(file, run, first_draw);
}

std::size_t read_segment(hid_t file, const Schema& schema, std::vector<ChainOutput>& chains) {
  const std::size_t draws = hdf5::get_count(file, "draws");
  if (draws == 0) throw hdf5::Error("a segment has no draws");
  read_draws(file, schema, draws, chains);
  return draws;
}

void write_checkpoint(hid_t file, const RunState& state) {
  write_progress(file, state);
  const std::vector<std::size_t>& draws = state.run.chains.front().state_draws;
  hdf5::write_array(file, "state_draws", {draws.size()}, std::vector<double>(draws.begin(), draws.end()));
}

Checkpoint read_checkpoint(hid_t file, Purpose purpose) {
  const std::vector<double> draws = hdf5::read_array(hdf5::open(file, "state_draws"));
  return {read_progress(file, purpose), {draws.begin(), draws.end()}};
}

}  // namespace codonbayes
