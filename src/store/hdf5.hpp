#pragma once

#include <hdf5.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace codonbayes::hdf5 {

/// A call of the library failed, or a file does not hold what it should.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws the library's own account of a failure if `result` is negative.
hid_t checked(hid_t result);

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it stands in for the identifier.

 private:
  hid_t id_;
};

using Shape = std::vector<hsize_t>;

// Files. All that is read back from one is under a checksum: HDF5's for its own structures and for attributes, the
// compressed stream's for arrays, and an attribute for texts.

[[nodiscard]] Handle open_file(const std::filesystem::path& path);
/// Lets `fill` make a file in memory, and hands its bytes to `take`. The library never meets a failing disk, from
/// which it does not recover.
void build_file(const std::function<void(hid_t file)>& fill, const std::function<void(std::string_view)>& take);

// Groups.

Handle create_group(hid_t parent, const std::string& name);
[[nodiscard]] Handle open(hid_t parent, const std::string& name);
[[nodiscard]] std::vector<std::string> member_names(hid_t group);

// Attributes.

void set_count(hid_t object, const char* name, std::uint64_t value);
void set_real(hid_t object, const char* name, double value);
void set_word(hid_t object, const char* name, const std::string& value);
[[nodiscard]] bool has_attribute(hid_t object, const char* name);
[[nodiscard]] std::uint64_t get_count(hid_t object, const char* name);
[[nodiscard]] double get_real(hid_t object, const char* name);
[[nodiscard]] std::string get_word(hid_t object, const char* name);

// Datasets.

void write_text(hid_t group, const std::string& name, const std::string& text);
[[nodiscard]] std::string read_text(hid_t group, const std::string& name);

/// Gives the record at two leading indices of an array. One that is too short is padded with NaN.
using RecordSource = std::function<std::span<const double>(std::size_t outer, std::size_t inner)>;
/// An array of at least two dimensions.
Handle write_records(hid_t group, const std::string& name, const Shape& shape, const RecordSource& record);
Handle write_array(hid_t group, const std::string& name, const Shape& shape, std::span<const double> values);

[[nodiscard]] Shape shape_of(hid_t dataset);
/// The part of an array that has these leading indices.
[[nodiscard]] std::vector<double> read_array(hid_t dataset, const Shape& leading = {});

// Dimensions, as netCDF expects them.

Handle write_dimension(hid_t group, const std::string& name, const std::vector<std::string>& labels);
Handle write_dimension(hid_t group, const std::string& name, const std::vector<std::size_t>& numbers);
Handle write_unlabelled_dimension(hid_t group, const std::string& name, hsize_t size);
void attach_dimension(hid_t dataset, unsigned axis, hid_t dimension);

}  // namespace codonbayes::hdf5
