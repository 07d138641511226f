#include "cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

int cpus_by_affinity() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

fs::path own_control_group() {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) return line.substr(3);
  }
  return {};
}

}  // namespace

std::optional<int> cpu_quota(const fs::path& root, const fs::path& group) {
  std::optional<int> tightest;
  for (fs::path level = group.relative_path();; level = level.parent_path()) {
    double quota = 0;  // The word "max" if there is none.
    double period = 0;
    if (std::ifstream(root / level / "cpu.max") >> quota >> period && quota > 0 && period > 0) {
      const auto cpus = static_cast<int>(std::ceil(quota / period));
      tightest = std::min(tightest.value_or(cpus), cpus);
    }
    if (level.empty()) return tightest;
  }
}

int usable_cpus() {
  int cpus = cpus_by_affinity();
  cpus = std::min(cpus, cpu_quota("/sys/fs/cgroup", own_control_group()).value_or(cpus));
  // Slurm, Grid Engine, PBS, Torque and LSF do not always enforce what they allot; workflow engines set the last.
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "PBS_NUM_PPN",
                           "LSB_DJOB_NUMPROC", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    int allotted = 0;
    if (text != nullptr) std::from_chars(text, text + std::strlen(text), allotted);
    if (allotted > 0) cpus = std::min(cpus, allotted);
  }
  return cpus;
}

}  // namespace codonbayes
