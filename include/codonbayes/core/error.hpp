#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace codonbayes {

/// A place in a file, or the name of an option. Lines and columns count from 1; 0 leaves them out.
struct Location {
  std::string source;
  std::size_t line = 0;
  std::size_t column = 0;
};

struct Fault {
  Location where;
  std::string cause;
  std::string remedy;
};

/// Input or usage that the user has to correct. `what()` is the whole message, ready to print.
class InputError : public std::runtime_error {
 public:
  InputError(Location where, std::string cause, std::string remedy);
  explicit InputError(std::vector<Fault> faults);
  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }

 private:
  std::vector<Fault> faults_;
};

/// What was done to the input that the user should know of, one sentence each.
using Notices = std::vector<std::string>;

}  // namespace codonbayes
