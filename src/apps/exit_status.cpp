#include "exit_status.hpp"

#include <cstdio>
#include <exception>
#include <new>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

int exit_status_of(const std::function<int()>& body) noexcept {
  try {
    const int status = body();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("error: cannot write to standard output");
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n  hint: 'codonbayes check' estimates what a run needs\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  return 1;
}

}  // namespace codonbayes
