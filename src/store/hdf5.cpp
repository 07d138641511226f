#include "hdf5.hpp"

#include <fmt/core.h>
#include <hdf5_hl.h>
#include <zlib.h>

#include <cstdlib>
#include <memory>

namespace codonbayes::hdf5 {
namespace {

void silence_library() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

/// The memory of a file in the making, which outlives the file.
struct Image {
  std::unique_ptr<char, void (*)(void*)> bytes{nullptr, std::free};
  std::size_t size = 0;

  static void* resize(void* /*old*/, std::size_t size, H5FD_file_image_op_t /*operation*/, void* self) {
    Image& image = *static_cast<Image*>(self);
    void* moved = std::realloc(image.bytes.get(), size);
    if (moved == nullptr) return nullptr;
    std::ignore = image.bytes.release();
    image.bytes.reset(static_cast<char*>(moved));
    image.size = size;
    return moved;
  }

  H5FD_file_image_callbacks_t callbacks() {
    return {.image_malloc = nullptr,
            .image_memcpy = nullptr,
            .image_realloc = resize,
            .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
            .udata_copy = [](void* self) { return self; },
            .udata_free = [](void*) -> herr_t { return 0; },
            .udata = this};
  }
};

Handle string_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, size));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle scalar_space() { return Handle(H5Screate(H5S_SCALAR)); }

void expect_one_value(const Handle& space, const std::string& name) {
  if (checked(H5Sget_simple_extent_npoints(space)) != 1) throw Error(name + " is not a single value");
}

void set_attribute(hid_t object, const char* name, hid_t type, const void* value) {
  const Handle attribute(H5Acreate2(object, name, type, scalar_space(), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value));
}

Handle open_attribute(hid_t object, const char* name) {
  Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  expect_one_value(Handle(H5Aget_space(attribute)), name);
  return attribute;
}

template <class Number>
Number get_number(hid_t object, const char* name, hid_t type) {
  Number value{};
  checked(H5Aread(open_attribute(object, name), type, &value));
  return value;
}

/// Room for a string of a fixed-length type, whose last byte ends it.
std::string room_for(hid_t type) {
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) throw Error("a text has the wrong type");
  return std::string(H5Tget_size(type) - 1, '\0');
}

std::uint64_t checksum(const std::string& text) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

Handle write_scale(hid_t group, const std::string& name, hsize_t size, hid_t type, const void* values) {
  const Handle space(H5Screate_simple(1, &size, nullptr));
  Handle dataset(H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  if (values != nullptr) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  // netCDF knows a dimension without coordinates by these words.
  const std::string unlabelled = fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", size);
  checked(H5DSset_scale(dataset, (values != nullptr ? name : unlabelled).c_str()));
  return dataset;
}

}  // namespace

hid_t checked(hid_t result) {
  if (result >= 0) return result;
  std::string cause = "the HDF5 library failed";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
  throw Error(cause);
}

Handle open_file(const std::filesystem::path& path) {
  // After a damaged file, the library's own tidying at exit prints complaints. No file is ever open for writing then.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  silence_library();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // No file changes once it has its name, and some network file systems have no locks.
  checked(H5Pset_file_locking(access, false, true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

void build_file(const std::function<void(hid_t)>& fill, const std::function<void(std::string_view)>& take) {
  silence_library();
  Image image;
  {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_core(access, /*increment=*/1, /*backing_store=*/false));
    // No room is set aside ahead of need, so the image ends where the file does.
    checked(H5Pset_meta_block_size(access, 0));
    checked(H5Pset_small_data_block_size(access, 0));
    H5FD_file_image_callbacks_t callbacks = image.callbacks();
    checked(H5Pset_file_image_callbacks(access, &callbacks));
    // The first format in which all of the library's structures have checksums.
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    // The library tells files in memory apart by name, and first tries to open that name: none can exist.
    const std::string name = fmt::format("/dev/null/{}", static_cast<void*>(&image));
    const Handle file(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    fill(file);
    checked(H5Fflush(file, H5F_SCOPE_LOCAL));
  }
  take({image.bytes.get(), image.size});
}

Handle create_group(hid_t parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Handle open(hid_t parent, const std::string& name) { return Handle(H5Oopen(parent, name.c_str(), H5P_DEFAULT)); }

std::vector<std::string> member_names(hid_t group) {
  H5G_info_t info{};
  checked(H5Gget_info(group, &info));
  std::vector<std::string> names(info.nlinks);
  for (hsize_t index = 0; index < info.nlinks; ++index) {
    const auto get_name = [&](char* name, std::size_t size) {
      return checked(H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, index, name, size, H5P_DEFAULT));
    };
    names[index].resize(get_name(nullptr, 0));
    get_name(names[index].data(), names[index].size() + 1);
  }
  return names;
}

void set_count(hid_t object, const char* name, std::uint64_t value) {
  set_attribute(object, name, H5T_NATIVE_UINT64, &value);
}

void set_real(hid_t object, const char* name, double value) { set_attribute(object, name, H5T_NATIVE_DOUBLE, &value); }

void set_word(hid_t object, const char* name, const std::string& value) {
  set_attribute(object, name, string_type(value.size() + 1), value.c_str());
}

bool has_attribute(hid_t object, const char* name) { return checked(H5Aexists(object, name)) > 0; }

std::uint64_t get_count(hid_t object, const char* name) {
  return get_number<std::uint64_t>(object, name, H5T_NATIVE_UINT64);
}

double get_real(hid_t object, const char* name) { return get_number<double>(object, name, H5T_NATIVE_DOUBLE); }

std::string get_word(hid_t object, const char* name) {
  const Handle attribute = open_attribute(object, name);
  const Handle type(H5Aget_type(attribute));
  std::string value = room_for(type);
  checked(H5Aread(attribute, type, value.data()));
  return value;
}

void write_text(hid_t group, const std::string& name, const std::string& text) {
  const Handle type = string_type(text.size() + 1);
  const Handle dataset(H5Dcreate2(group, name.c_str(), type, scalar_space(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
  set_count(dataset, "crc32", checksum(text));
}

std::string read_text(hid_t group, const std::string& name) {
  const Handle dataset = open(group, name);
  expect_one_value(Handle(H5Dget_space(dataset)), name);
  const Handle type(H5Dget_type(dataset));
  std::string text = room_for(type);
  checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  if (text.data()[text.size()] != '\0' || checksum(text) != get_count(dataset, "crc32")) {
    throw Error(fmt::format("the checksum of '{}' is wrong", name));
  }
  return text;
}

Handle write_dimension(hid_t group, const std::string& name, const std::vector<std::string>& labels) {
  std::vector<const char*> pointers(labels.size());
  for (std::size_t index = 0; index < labels.size(); ++index) pointers[index] = labels[index].c_str();
  return write_scale(group, name, labels.size(), string_type(H5T_VARIABLE), pointers.data());
}

Handle write_dimension(hid_t group, const std::string& name, const std::vector<std::size_t>& numbers) {
  const std::vector<std::int64_t> values(numbers.begin(), numbers.end());
  return write_scale(group, name, values.size(), H5T_NATIVE_INT64, values.data());
}

Handle write_unlabelled_dimension(hid_t group, const std::string& name, hsize_t size) {
  return write_scale(group, name, size, H5T_NATIVE_FLOAT, nullptr);
}

void attach_dimension(hid_t dataset, unsigned axis, hid_t dimension) {
  checked(H5DSattach_scale(dataset, dimension, axis));
}

}  // namespace codonbayes::hdf5
