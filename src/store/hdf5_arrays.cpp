#include <zlib.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <new>
#include <numeric>

#include "codonbayes/numeric/parallel.hpp"
#include "hdf5.hpp"

namespace codonbayes::hdf5 {
namespace {

constexpr hsize_t kChunkValues = 1 << 15;  // Fits the library's cache of chunks.
constexpr std::size_t kChunksAtOnce = 64;

hsize_t product(std::span<const hsize_t> sizes) {
  return std::reduce(sizes.begin(), sizes.end(), hsize_t{1}, std::multiplies<>());
}

hsize_t divide_rounding_up(hsize_t dividend, hsize_t divisor) { return (dividend + divisor - 1) / divisor; }

/// What HDF5's shuffle and deflate filters would store. The library runs them on one thread, and searches for repeated
/// strings, which draws do not have; runs of one byte find the padding, exponents and whole numbers much faster.
std::vector<Bytef> compress_chunk(std::span<const double> values) {
  const auto* bytes = reinterpret_cast<const Bytef*>(values.data());
  std::vector<Bytef> shuffled(values.size_bytes());
  for (std::size_t byte = 0; byte < sizeof(double); ++byte) {
    Bytef* plane = shuffled.data() + byte * values.size();
    for (std::size_t index = 0; index < values.size(); ++index) plane[index] = bytes[index * sizeof(double) + byte];
  }

  std::vector<Bytef> packed(deflateBound(nullptr, shuffled.size()));
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, /*memLevel=*/8, Z_RLE) != Z_OK) throw std::bad_alloc();
  stream.next_in = shuffled.data();
  stream.avail_in = static_cast<uInt>(shuffled.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  const int result = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (result != Z_STREAM_END) throw Error("an array could not be compressed");
  return packed;
}

Handle create_array(hid_t group, const std::string& name, const Shape& shape, hid_t properties) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  return Handle(H5Dcreate2(group, name.c_str(), H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, properties, H5P_DEFAULT));
}

/// Fills a chunk with `count` records from `first` on. The chunk starts as NaN.
using ChunkSource = std::function<void(hsize_t outer, hsize_t first, hsize_t count, double* chunk)>;

/// Cuts the array along `axis`, which is 0 or 1, and into single indices before it.
Handle write_in_chunks(hid_t group, const std::string& name, const Shape& shape, std::size_t axis,
                       const ChunkSource& source) {
  const hsize_t records = shape[axis];
  const hsize_t record_size = product(std::span(shape).subspan(axis + 1));
  Shape chunk_shape = shape;
  chunk_shape[0] = 1;
  chunk_shape[axis] = divide_rounding_up(records, divide_rounding_up(records * record_size, kChunkValues));
  const hsize_t chunks_along = divide_rounding_up(records, chunk_shape[axis]);
  const hsize_t chunks = chunks_along * (axis == 0 ? 1 : shape[0]);
  const auto offset_of = [&](hsize_t chunk) {
    Shape offset(shape.size(), 0);
    offset[0] = chunk / chunks_along;
    offset[axis] = chunk % chunks_along * chunk_shape[axis];
    return offset;
  };

  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_chunk(properties, static_cast<int>(shape.size()), chunk_shape.data()));
  checked(H5Pset_shuffle(properties));
  checked(H5Pset_deflate(properties, Z_BEST_SPEED));
  Handle dataset = create_array(group, name, shape, properties);

  for (hsize_t done = 0; done < chunks; done += kChunksAtOnce) {
    std::vector<std::vector<Bytef>> packed(std::min<hsize_t>(kChunksAtOnce, chunks - done));
    parallel_for(packed.size(), [&](std::size_t index) {
      const Shape offset = offset_of(done + index);
      std::vector<double> values(product(chunk_shape), std::numeric_limits<double>::quiet_NaN());
      source(offset[0], offset[axis], std::min(chunk_shape[axis], records - offset[axis]), values.data());
      packed[index] = compress_chunk(values);
    });
    for (std::size_t index = 0; index < packed.size(); ++index) {
      checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, /*filters=*/0, offset_of(done + index).data(), packed[index].size(),
                             packed[index].data()));
    }
  }
  return dataset;
}

}  // namespace

Handle write_records(hid_t group, const std::string& name, const Shape& shape, const RecordSource& record) {
  const hsize_t record_size = product(std::span(shape).subspan(2));
  return write_in_chunks(group, name, shape, 1, [&](hsize_t outer, hsize_t first, hsize_t count, double* chunk) {
    for (hsize_t index = 0; index < count; ++index) {
      const std::span<const double> values = record(outer, first + index);
      if (values.size() > record_size) throw std::logic_error(name + " has more values than its shape allows");
      std::ranges::copy(values, chunk + index * record_size);
    }
  });
}

Handle write_array(hid_t group, const std::string& name, const Shape& shape, std::span<const double> values) {
  if (values.size() != product(shape)) throw std::logic_error(name + " does not have the size of its shape");
  if (values.size() <= 1) {  // It may have no chunks, so it goes under the checksum of the dataset's header.
    const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_layout(properties, H5D_COMPACT));
    Handle dataset = create_array(group, name, shape, properties);
    if (!values.empty()) checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return dataset;
  }
  const hsize_t record_size = values.size() / shape[0];
  return write_in_chunks(group, name, shape, 0, [&](hsize_t /*outer*/, hsize_t first, hsize_t count, double* chunk) {
    std::ranges::copy(values.subspan(first * record_size, count * record_size), chunk);
  });
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Shape shape(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

std::vector<double> read_array(hid_t dataset, const Shape& leading) {
  Shape part = shape_of(dataset);
  if (leading.size() > part.size()) throw Error("an array has too few dimensions");
  std::fill_n(part.begin(), leading.size(), 1);
  std::vector<double> values(product(part));
  if (values.empty()) return values;

  const Handle in_file(H5Dget_space(dataset));
  if (!leading.empty()) {
    Shape start = leading;
    start.resize(part.size(), 0);
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, part.data(), nullptr));
  }
  const Handle in_memory(H5Screate_simple(static_cast<int>(part.size()), part.data(), nullptr));
  checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace codonbayes::hdf5
