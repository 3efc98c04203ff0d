#include "tuner/op/npy.hpp"

#include <fmt/format.h>

#include <cstring>

#include "tuner/core/file.hpp"
#include "tuner/op/numbers.hpp"

namespace vectune {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = 10'000;  // As in NumPy.

/// Reads the header, which is a Python dict of three keys.
class NpyHeader {
 public:
  explicit NpyHeader(std::string_view text) : rest_(text) {}

  Npy read() {
    std::vector<std::string_view> keys;
    expect("{");
    while (!takes("}")) {
      const std::string_view key = text();
      if (contains(keys, key)) fail();
      keys.push_back(key);
      expect(":");
      read_value(key);
      if (!takes(",") && !rest_.starts_with('}')) fail();
    }
    if (keys.size() != 3 || !trim(rest_).empty()) fail();
    // Some who save so mean the memory's order, and some do not know that they did.
    if (is_fortran_ && long_axes_ > 1) {
      throw bad_input(
          "it is in Fortran order. Save np.ascontiguousarray(x), or for a column-major array, "
          "np.ascontiguousarray(x.T)");
    }
    return npy_;
  }

 private:
  [[noreturn]] static void fail() { throw bad_input("its header is damaged"); }

  bool takes(std::string_view word) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!takes(word)) fail();
  }

  std::string_view text() {
    const bool is_single = takes("'");
    if (!is_single) expect("\"");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    if (end == std::string_view::npos) fail();
    const std::string_view found = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return found;
  }

  void read_value(std::string_view key) {
    if (key == "descr") return read_type();
    if (key == "shape") return read_shape();
    if (key != "fortran_order") fail();
    is_fortran_ = takes("True");
    if (!is_fortran_) expect("False");
  }

  void read_type() {
    if (takes("[")) throw bad_input("it holds records. Save each field as an array of its own");
    const std::string_view type = text();
    for (std::size_t i = 0; i < dtype_table.size(); ++i) {
      const auto dtype = static_cast<Dtype>(i);
      const int bytes = element_bytes(dtype);
      const std::string code = name_of(dtype).front() + std::to_string(bytes);
      if (dtype == Dtype::bf16 || is_fp8(dtype)) continue;
      if (!type.ends_with(code) || type.size() != code.size() + 1) continue;
      if (type.front() != '<' && type.front() != '>' && (type.front() != '|' || bytes > 1)) break;
      npy_.dtype = dtype;
      npy_.is_big_endian = type.front() == '>';
      return;
    }
    throw bad_input(fmt::format(
        "it holds {} ({}), not bools, integers or floats of up to 64 bits. For bf16, save float32",
        type.ends_with('O') ? "Python objects" : "another type", quote(type)));
  }

  void read_shape() {
    npy_.elements = 1;
    expect("(");
    while (!takes(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      if (digits.empty()) fail();
      rest_.remove_prefix(digits.size());
      takes("L");  // From Python 2.
      const std::uint64_t length = parse_integer(digits).value_or(DataFile::most_bytes + 1);
      if (length > DataFile::most_bytes || npy_.elements * length > DataFile::most_bytes)
        throw bad_input("its shape has more elements than a file may have");
      npy_.elements *= length;
      long_axes_ += length > 1 ? 1 : 0;
      if (!takes(",") && !rest_.starts_with(')')) fail();
    }
  }

  std::string_view rest_;
  Npy npy_;
  bool is_fortran_ = false;
  int long_axes_ = 0;
};

std::string bytes_in(const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw bad_input(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > DataFile::most_bytes) {
    throw bad_input(fmt::format("{} is over the limit of {} GiB for a data file", path.string(),
                                DataFile::most_bytes >> 30));
  }
  return read_file(path, DataFile::most_bytes);
}

}  // namespace

Npy parse_npy(std::string_view bytes) {
  if (bytes.starts_with("PK"))
    throw bad_input("it is a zip archive, such as an .npz or a .pt. Save each array with np.save");
  if (!bytes.starts_with(npy_magic)) throw bad_input("it is no .npy file. Save it with np.save");
  const auto take = [&](std::size_t count) {
    if (count > bytes.size()) throw bad_input("it is cut short in its header");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  take(npy_magic.size());
  const std::string_view version = take(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    throw bad_input("its version of the .npy format is none of 1.0, 2.0 and 3.0");
  const std::string_view length = take(version[0] == 1 ? 2 : 4);
  std::uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, length.data(), length.size());
  if (header_bytes > most_header_bytes) throw bad_input("its header is too long");

  Npy npy = NpyHeader(take(header_bytes)).read();
  npy.data = bytes;
  if (const std::uint64_t due = npy.elements * element_bytes(npy.dtype); due != bytes.size()) {
    throw bad_input(fmt::format("it {}: its shape takes {} bytes of data, and it has {}",
                                bytes.size() < due ? "is cut short" : "has trailing bytes", due,
                                bytes.size()));
  }
  const auto is_bool = [](char byte) { return byte == 0 || byte == 1; };
  if (npy.dtype == Dtype::boolean && !std::ranges::all_of(npy.data, is_bool))
    throw bad_input("it holds a bool that is neither 0 nor 1");
  return npy;
}

std::string elements_as(const Npy& npy, Dtype dtype) {
  if (dtype == npy.dtype && !npy.is_big_endian) return std::string(npy.data);
  const int from = element_bytes(npy.dtype);
  const int to = element_bytes(dtype);
  std::string elements(npy.elements * to, '\0');
  for (std::uint64_t i = 0; i < npy.elements; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &npy.data[i * from], from);
    if (npy.is_big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * from);
    const std::optional<std::uint64_t> same = converted(bits, npy.dtype, dtype);
    if (!same) {
      throw bad_input(fmt::format("its element {} is the {} {}, which the array's {} cannot hold",
                                  i, name_of(npy.dtype), number_text(bits, npy.dtype),
                                  name_of(dtype)));
    }
    std::memcpy(&elements[i * to], &*same, to);
  }
  return elements;
}

DataFile open_data(const std::filesystem::path& path) {
  const std::string bytes = bytes_in(path);
  const Npy npy = blaming(path.string(), [&] { return parse_npy(bytes); });
  return {path.string(), fingerprint(bytes), npy.dtype, npy.elements};
}

std::string load_data(const DataFile& file, Dtype dtype) {
  const std::string bytes = bytes_in(file.path);
  if (fingerprint(bytes) != file.fingerprint)
    throw bad_input(file.path + " has changed since the job was read. Run the command again");
  return blaming(file.path, [&] { return elements_as(parse_npy(bytes), dtype); });
}

}  // namespace vectune
