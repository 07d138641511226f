// Preloaded into a program, this makes one of its operations on files go wrong. `FAULT_AT` counts the operations from
// 1, over all threads and forked processes. `FAULT` is `kill`, `once` (that operation finds the disk full) or `full`
// (so do all after it). The first fault is told on standard error, as `fault: OPERATION`.

#undef _FORTIFY_SOURCE  // It defines these functions in the headers.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

const std::string_view kFault = std::getenv("FAULT");
const long kFaultAt = std::atol(std::getenv("FAULT_AT"));
const pid_t kProgram = getpid();
const int kErrors = dup(STDERR_FILENO);
auto& operations = *static_cast<std::atomic<long>*>(
    mmap(nullptr, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
std::atomic<int> file_being_written = -1;

bool fails(const char* operation, const char* path = "") {
  const long number = ++operations;
  if (number == kFaultAt) dprintf(kErrors, "fault: %s %s\n", operation, path);
  if (number < kFaultAt || (number > kFaultAt && kFault == "once")) return false;
  if (kFault == "kill") {
    kill(kProgram, SIGKILL);
    raise(SIGKILL);
  }
  errno = ENOSPC;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, ...) {
  if ((flags & O_CREAT) == 0) return REAL(open)(path, flags);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  const int descriptor = fails("open", path) ? -1 : REAL(open)(path, flags, mode);
  if ((flags & O_TRUNC) != 0) file_being_written = descriptor;
  return descriptor;
}

/// Half of the bytes get through.
ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (descriptor != file_being_written) return REAL(write)(descriptor, bytes, size);
  const ssize_t half = REAL(write)(descriptor, bytes, size / 2);
  if (half < 0 || fails("write")) return -1;
  return half + REAL(write)(descriptor, static_cast<const char*>(bytes) + half, size - half);
}

int fsync(int descriptor) { return descriptor == file_being_written && fails("fsync") ? -1 : REAL(fsync)(descriptor); }

int close(int descriptor) {
  int expected = descriptor;
  const bool watched = descriptor >= 0 && file_being_written.compare_exchange_strong(expected, -1);
  const int result = REAL(close)(descriptor);
  return watched && fails("close") ? -1 : result;
}

int rename(const char* from, const char* to) noexcept { return fails("rename", to) ? -1 : REAL(rename)(from, to); }

int mkdir(const char* path, mode_t mode) noexcept {
  return access(path, F_OK) != 0 && fails("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}

/// A full disk does not stop it.
int remove(const char* path) noexcept { return kFault == "kill" && fails("remove", path) ? -1 : REAL(remove)(path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
