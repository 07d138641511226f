#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/input/limits.hpp"

namespace codonbayes {

/// A file's text and the faults found in it so far. A place is a view into the text; any other view means the whole
/// file. A source cannot be moved, which keeps the views valid.
class Source {
 public:
  /// No-break spaces, which come with text copied from a page, become plain ones.
  Source(std::string name, std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Location locate(std::string_view place) const;

  /// Records a fault, after which reading goes on.
  void fault(std::string_view place, std::string cause, std::string remedy);
  /// Records a fault that reading cannot get past, and throws all of them.
  [[noreturn]] void fail(std::string_view place, std::string cause, std::string remedy);
  void fail_if_empty();
  void fail_if_over(std::size_t count, std::size_t limit, std::string_view things, std::string_view place = {});
  void throw_faults() const;

  /// Further faults are only counted, so their messages are not worth any work.
  [[nodiscard]] bool is_full() const { return faults_.size() >= kMaxFaultsShown; }
  [[nodiscard]] std::size_t fault_count() const { return faults_.size() + unshown_; }
  [[nodiscard]] std::vector<Fault> faults() const;

 private:
  std::string name_;
  std::string text_;
  std::vector<Fault> faults_;
  std::size_t unshown_ = 0;
};

}  // namespace codonbayes
