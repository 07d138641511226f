// Times load_dataset on FASTA files of growing size, which it writes to the temporary folder and removes.
// Usage: bench-reading [MEGABYTES...]
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>
#include <stdexcept>

#include "codonbayes/input/load.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kTaxa = 1000;
constexpr std::size_t kCodonsPerLine = 20;

/// Random sense codons, with 5% gaps and 0.1% ambiguous codons, on a ladder tree.
void write_inputs(const InputFiles& files, std::size_t megabytes) {
  const GeneticCode code;
  std::vector<std::string> pool(50, "---");
  pool.emplace_back("GCN");
  for (int codon = 0; pool.size() < 1000; codon = (codon + 1) % kCodons) {
    if (!code.is_stop(codon)) pool.push_back(codon_letters(codon));
  }
  const std::size_t lines = megabytes * 1'000'000 / kTaxa / (3 * kCodonsPerLine + 1);
  std::mt19937_64 random(1);
  std::ofstream fasta(files.alignment);
  std::ofstream tree(files.tree);
  tree << std::string(kTaxa - 1, '(');
  for (std::size_t taxon = 0; taxon < kTaxa; ++taxon) {
    std::string record = fmt::format(">t{}\n", taxon);
    for (std::size_t line = 0; line < lines; ++line) {
      for (std::size_t codon = 0; codon < kCodonsPerLine; ++codon) record += pool[random() % pool.size()];
      record += '\n';
    }
    fasta << record;
    tree << (taxon == 0 ? "t0" : fmt::format(",t{})", taxon));
  }
  if (!fasta.flush() || !tree.flush()) throw std::runtime_error("cannot write " + files.alignment.string());
}

void measure(const InputFiles& files) {
  const auto start = std::chrono::steady_clock::now();
  Notices notices;
  const Dataset data = load_dataset(files, notices);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double megabytes = static_cast<double>(std::filesystem::file_size(files.alignment)) / 1e6;
  fmt::print("{:.0f}\t{}\t{:.3f}\t{:.0f}\t{:.0f}\n", megabytes, data.alignment.sites, elapsed.count(),
             megabytes / elapsed.count(), static_cast<double>(usage.ru_maxrss) * 1024 / 1e6);
}

/// In a process of its own, so that the peak memory is this size's.
bool measure_apart(const InputFiles& files, std::size_t megabytes) {
  std::fflush(stdout);
  if (fork() == 0) {
    write_inputs(files, megabytes);
    measure(files);
    std::exit(0);
  }
  int status = 1;
  wait(&status);
  return status == 0;
}

}  // namespace
}  // namespace codonbayes

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::vector<std::string> sizes(argv + 1, argv + argc);
  if (sizes.empty()) sizes = {"10", "100", "1000"};
  const std::string stem = std::filesystem::temp_directory_path() / fmt::format("codonbayes-reading-{}", getpid());
  const codonbayes::InputFiles files{.alignment = stem + ".fasta", .tree = stem + ".nwk"};
  fmt::print("file_MB\tsites\tseconds\tMB_per_second\tpeak_MB\n");
  bool passed = true;
  for (const std::string& size : sizes) passed = passed && codonbayes::measure_apart(files, std::stoul(size));
  std::filesystem::remove(files.alignment);
  std::filesystem::remove(files.tree);
  return passed ? 0 : 1;
}
