#include <fmt/core.h>
#include <sysexits.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <list>

#include "batch_analysis.hpp"
#include "codonbayes/store/files.hpp"
#include "commands.hpp"
#include "options/request.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "worker.hpp"

namespace codonbayes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kTick{100};
constexpr Seconds kLongestWaitToWiden{10};

/// A gene that is being analysed.
struct Task {
  const Gene* gene;
  int threads;
  std::unique_ptr<FolderLock> lock;
  std::unique_ptr<Worker> worker = {};
  Clock::time_point start = {};
  bool widening = false;  ///< It was asked to stop, so that it can go on with more threads.
};

GeneRecord record_at(const Worker::End& end) {
  if (!end.reply.empty()) return GeneRecord::from_text(end.reply);
  if (StopSignals::asks_to_stop(end.signal)) return {};
  return {.status = GeneStatus::kFailed,
          .message = end.signal == SIGKILL ? "its process was killed, perhaps for lack of memory"
                     : end.signal != 0     ? fmt::format("its process crashed: {}", strsignal(end.signal))
                                           : "its process ended without a result"};
}

/// Takes one job's genes through their analysis, each in a process of its own.
class Scheduler {
 public:
  Scheduler(const BatchAnalysis& analysis, const BatchFolder& folder, const RunOptions& options,
            Clock::time_point start)
      : analysis_(analysis), folder_(folder), options_(options), start_(start), idle_(options.threads.value()) {}

  /// Returns the numbers of these genes.
  std::map<GeneStatus, std::size_t> work_through(const std::vector<const Gene*>& genes) {
    for (const Gene* gene : genes) {
      if (is_kept(*gene)) continue;
      waiting_.push_back(gene);
      waiting_size_ += gene->size;
    }
    to_do_ = waiting_.size();
    if (!options_.quiet) {
      display_.print(fmt::format("{} of {} genes to {}, on {} thread{}.", to_do_, genes.size(),
                                 analysis_.samples() ? "run" : "fit", idle_, idle_ == 1 ? "" : "s"));
    }
    while (!tasks_.empty() || (!waiting_.empty() && cause_to_stop().empty())) {
      while (idle_ > 0 && !waiting_.empty() && cause_to_stop().empty()) take_next();
      choose_one_to_widen();
      await_tasks();
    }
    if (!failure_.empty()) throw std::runtime_error(failure_);
    if (!waiting_.empty()) counts_[GeneStatus::kUnfinished] += waiting_.size();
    return counts_;
  }

  [[nodiscard]] std::string_view cause_to_stop() const {
    if (!failure_.empty()) return "a failure";
    if (options_.time_limit && Clock::now() - start_ >= *options_.time_limit) return "the time limit";
    return StopSignals::received();
  }

 private:
  bool is_kept(const Gene& gene) {
    const GeneRecord record = folder_.record_of(gene);
    if (!BatchAnalysis::is_up_to_date(record, gene) || folder_.has_newer_run(gene)) return false;
    ++counts_[record.status];
    return true;
  }

  /// A failure of the job itself, such as a record that cannot be written, lets the other genes save their work.
  void guarded(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::system_error& error) {
      if (failure_.empty()) failure_ = error.what();
    }
  }

  void take_next() {
    const Gene& gene = *waiting_.front();
    waiting_.pop_front();
    // A gene's share of the idle threads is its share of the work that is left.
    const int threads = std::max(1, static_cast<int>(idle_ * gene.size / waiting_size_));
    waiting_size_ -= gene.size;
    guarded([&] {
      auto lock = std::make_unique<FolderLock>(folder_.folder_of(gene));
      if (lock->status() == FolderLock::Status::kBusy) {
        ++counts_[GeneStatus::kUnfinished];
        display_.print(fmt::format("notice: {} is in use by another job, and is left to it.", gene.name));
      } else if (!is_kept(gene)) {  // Another job may have done it meanwhile.
        folder_.forget(gene);
        launch({&gene, threads, std::move(lock)});
      }
    });
  }

  void launch(Task task) {
    task.worker = std::make_unique<Worker>(
        [&] { return analysis_.analyse(*task.gene, folder_.folder_of(*task.gene), task.threads).text(); });
    task.start = Clock::now();
    idle_ -= task.threads;
    tasks_.push_back(std::move(task));
  }

  /// The last runs take over the threads of those that have ended. A restart costs about as much as a checkpoint.
  void choose_one_to_widen() {
    if (!analysis_.samples() || tasks_.empty() || std::ranges::any_of(tasks_, &Task::widening)) return;
    Task& task = *std::ranges::min_element(tasks_, {}, &Task::threads);
    task.widening = std::min(idle_ + task.threads, even_share(tasks_.size())) >= 2 * task.threads &&
                    Clock::now() - task.start > std::min(kLongestWaitToWiden, options_.checkpoint_every);
  }

  [[nodiscard]] int even_share(std::size_t tasks) const { return options_.threads.value() / static_cast<int>(tasks); }

  void await_tasks() {
    if (tasks_.empty()) return;
    std::vector<Worker*> workers;
    for (const Task& task : tasks_) {
      // Again at each tick, since a process that is just starting can miss it.
      if (task.widening || !cause_to_stop().empty()) task.worker->send(SIGTERM);
      workers.push_back(task.worker.get());
    }
    Worker::await(workers, kTick);
    for (auto place = tasks_.begin(); place != tasks_.end();) {
      if (!place->worker->end()) {
        ++place;
        continue;
      }
      Task task = std::move(*place);
      place = tasks_.erase(place);
      idle_ += task.threads;
      guarded([&] { conclude(std::move(task)); });
    }
  }

  void conclude(Task task) {
    const Gene& gene = *task.gene;
    const GeneRecord record = record_at(*task.worker->end());
    if (!record.warning.empty()) display_.print("notice: " + record.warning);
    if (record.status == GeneStatus::kUnfinished && task.widening && cause_to_stop().empty()) {
      return launch({&gene, std::min(idle_, even_share(tasks_.size() + 1)), std::move(task.lock)});
    }
    ++counts_[record.status];
    if (record.disk_full && failure_.empty()) failure_ = record.message;
    if (record.status == GeneStatus::kUnfinished || record.disk_full) return;
    folder_.save(gene, record);
    if (options_.quiet) return;
    display_.print(fmt::format("[{}/{}] {}: {}{}", ++ended_, to_do_, gene.name, name_of(record.status),
                               record.is_final() ? "" : ": " + record.message));
  }

  const BatchAnalysis& analysis_;
  const BatchFolder& folder_;
  const RunOptions& options_;
  Clock::time_point start_;
  ProgressDisplay display_{stderr, /*quiet=*/true};
  int idle_;  ///< Threads.
  std::deque<const Gene*> waiting_;
  std::uintmax_t waiting_size_ = 0;
  std::list<Task> tasks_;
  std::size_t to_do_ = 0;
  std::size_t ended_ = 0;
  std::map<GeneStatus, std::size_t> counts_;
  std::string failure_;
};

std::string verdict(const std::map<GeneStatus, std::size_t>& counts, const std::filesystem::path& table) {
  const std::map<GeneStatus, const char*> advice{
      {GeneStatus::kDone, ""},
      {GeneStatus::kUnconverged, "; do not rely on their results, and for a run raise --max-draws"},
      {GeneStatus::kUnfinished, "; the corrections across genes will change when they end"},
      {GeneStatus::kBadInput, "; the last column says why"},
      {GeneStatus::kConflict, "; their folders hold other results, which --force replaces"},
      {GeneStatus::kFailed, "; repeating the command tries them again"}};
  std::string text = fmt::format("The genes in {}:", table.string());
  for (const auto& [status, count] : counts)
    text += fmt::format("\n  {} {}{}", count, name_of(status), advice.at(status));
  return text;
}

}  // namespace

int perform_batch(Request& request) {
  const Clock::time_point start = Clock::now();
  const StopSignals signals;
  const Shard shard = chosen_shard(request.choices);
  const BatchAnalysis analysis(request);
  const RunOptions options = run_options(request);
  const std::vector<Gene> genes = list_genes(request.arguments.at(0), analysis.shared_files(), request.notices);
  const BatchFolder folder(request.choices.get<std::string>("output").value(), analysis.fingerprint());
  folder.claim(analysis.settings(), options.force);
  print_notices(request);

  Scheduler scheduler(analysis, folder, options, start);
  const auto own = scheduler.work_through(genes_of(shard, genes));
  const auto all = folder.write_table(genes);

  ProgressDisplay display(stderr, options.quiet);
  if (!options.quiet || own.size() > own.count(GeneStatus::kDone)) display.print(verdict(all, folder.table()));
  if (own.contains(GeneStatus::kUnfinished)) {
    const std::string_view cause = scheduler.cause_to_stop();
    display.print((cause.empty() ? "" : fmt::format("Stopped by {} and saved. ", cause)) +
                  "To go on, repeat the command.");
    return EX_TEMPFAIL;
  }
  if (own.contains(GeneStatus::kFailed)) return 1;
  const bool all_bad = all.size() == all.count(GeneStatus::kBadInput);
  return all_bad || own.contains(GeneStatus::kConflict) ? 2 : 0;
}

}  // namespace codonbayes
