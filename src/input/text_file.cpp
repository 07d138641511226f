#include "codonbayes/input/text_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <string_view>
#include <system_error>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/input/limits.hpp"

namespace codonbayes {
namespace {

/// Reads through zlib, which passes plain files through unchanged.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path)
      : where_{path.string()}, file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) fail_to_read();
  }

  [[nodiscard]] bool is_gzip() const { return gzdirect(file_.get()) == 0; }

  /// Empty at the end.
  std::string_view next_chunk() {
    const int size = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail_to_read();
    if (status != Z_OK)
      throw InputError(where_, "the gzip data are damaged or cut short", "copy or compress the file again");

    const std::string_view chunk(buffer_.data(), static_cast<std::size_t>(size));
    total_ += chunk.size();
    check_size(total_);
    const auto consumed = gzoffset(file_.get());  // Negative for a pipe.
    if (total_ > kFreeExpansionBytes && consumed > 0 && total_ / kMaxExpansion > static_cast<std::size_t>(consumed)) {
      throw InputError(where_, fmt::format("the gzip data expand past the limit of {} times their size", kMaxExpansion),
                       "if this is the file that you meant, unpack it first");
    }
    if (chunk.find('\0') != std::string_view::npos) {
      throw InputError(where_,
                       "the file is not UTF-8 text: it holds zero bytes, as UTF-16, a workbook or an archive does",
                       "save it as plain UTF-8 text (from a spreadsheet, as CSV); only gzip is unpacked");
    }
    return chunk;
  }

  void check_size(std::size_t bytes) const {
    if (bytes <= kMaxFileBytes) return;
    throw InputError(where_, fmt::format("the text is larger than the limit of {} GiB", kMaxFileBytes >> 30),
                     "split the data into smaller files");
  }

 private:
  [[noreturn]] void fail_to_read() const {
    throw InputError(where_, "cannot read the file: " + std::generic_category().message(errno),
                     "check its path and its permissions");
  }

  Location where_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18);
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::size_t total_ = 0;
};

/// A dry run, so that a file past the limits is refused before it takes any memory.
std::size_t text_size(const std::filesystem::path& path) {
  Reader reader(path);
  std::size_t size = 0;
  if (reader.is_gzip()) {
    for (auto chunk = reader.next_chunk(); !chunk.empty(); chunk = reader.next_chunk()) size += chunk.size();
  } else {
    size = std::filesystem::file_size(path);
    reader.check_size(size);
  }
  return size;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[kept++] = text[i];
    } else if (text[i + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path) {
  std::string text;
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) text.reserve(text_size(path));
  Reader reader(path);
  for (auto chunk = reader.next_chunk(); !chunk.empty(); chunk = reader.next_chunk()) text += chunk;

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  unify_line_ends(text);
  return text;
}

}  // namespace codonbayes
