#include "worker.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <vector>

#include "exit_status.hpp"

namespace codonbayes {
namespace {

[[noreturn]] void fail_to_start(int error) {
  throw std::system_error(error, std::generic_category(), "cannot start a process");
}

/// It never returns, because the destructors up the stack are the parent's to run.
[[noreturn]] void work_as_child(const std::function<std::string()>& work, pid_t parent, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  bool replied = false;
  (void)exit_status_of([&] {
    const std::string reply = work();
    replied = dprintf(pipe, "%s", reply.c_str()) >= 0;
    return 0;
  });
  _exit(replied ? 0 : 1);
}

}  // namespace

Worker::Worker(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_to_start(errno);
  std::fflush(nullptr);
  const pid_t parent = getpid();
  process_ = fork();
  const int error = errno;
  if (process_ == 0) work_as_child(work, parent, ends[1]);
  close(ends[1]);
  pipe_ = ends[0];
  if (process_ > 0) return;
  close(pipe_);
  fail_to_start(error);
}

Worker::~Worker() {
  send(SIGKILL);
  if (!end_) waitpid(process_, nullptr, 0);
  close(pipe_);
}

void Worker::send(int signal) const {
  if (!end_) kill(process_, signal);
}

void Worker::await(std::span<Worker* const> workers, std::chrono::milliseconds longest) {
  std::vector<pollfd> pipes;
  for (const Worker* worker : workers) pipes.push_back({worker->end_ ? -1 : worker->pipe_, POLLIN, 0});
  if (poll(pipes.data(), pipes.size(), static_cast<int>(longest.count())) <= 0) return;
  for (std::size_t index = 0; index < pipes.size(); ++index) {
    if (pipes[index].revents != 0) workers[index]->read_reply();
  }
}

void Worker::read_reply() {
  std::array<char, BUFSIZ> buffer{};
  if (const ssize_t size = read(pipe_, buffer.data(), buffer.size()); size > 0) {
    reply_.append(buffer.data(), size);
    return;
  }
  int status = 0;
  waitpid(process_, &status, 0);
  end_ = {status == 0 ? std::move(reply_) : "", WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace codonbayes
