#include "tuner/inspect/fatbin.hpp"

#include <dlfcn.h>

#include <cstdint>

#include "tuner/inspect/bytes.hpp"

// Many installs of the toolkit lack cuobjdump, and the container is simple.

namespace vectune {
namespace {

/// The magic number, version 1, and a header of 16 bytes that ends with the size of the rest.
constexpr std::string_view signature("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr std::size_t largest_image = std::size_t{1} << 30;

struct ImageHeader {
  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t packed_size, options, code_version, arch, name, name_size;
  std::uint64_t flags, unused, unpacked_size;
};
enum EntryKind { ptx = 1, cubin = 2 };
enum Flag { lz4 = 0x2000, zstd = 0x8000, one_arch = 0x100000, one_family = 0x200000 };

template <class Function>
Function* unpacker(const std::string& library, const char* name) {
  void* handle = dlopen((library + ".so.1").c_str(), RTLD_LAZY);
  void* address = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (address == nullptr) {
    throw run_failed("the device code is compressed: install " + library +
                     ", or build with nvcc --no-compress");
  }
  return reinterpret_cast<Function*>(address);
}

std::vector<Image> images_in(std::string_view fatbin) {
  std::vector<Image> images;
  while (!fatbin.empty()) {
    const auto header = record_at<ImageHeader>(fatbin, 0);
    if (header.header_size < sizeof header) throw damaged_code();
    CodeTarget target{static_cast<int>(header.arch)};
    if ((header.flags & one_family) != 0) target.suffix = "f";
    if ((header.flags & one_arch) != 0) target.suffix = "a";
    Image image{header.kind == ptx, target, slice(fatbin, header.header_size, header.padded_size)};
    fatbin.remove_prefix(header.header_size + header.padded_size);
    if ((header.flags & (lz4 | zstd)) != 0) {
      image.packing = (header.flags & zstd) != 0 ? Image::Packing::zstd : Image::Packing::lz4;
      image.stored = slice(image.stored, 0, header.packed_size);
      image.unpacked_size = header.unpacked_size;
    }
    if (header.kind == ptx || header.kind == cubin) images.push_back(image);
  }
  return images;
}

}  // namespace

std::string Image::content() const {
  if (unpacked_size > largest_image || stored.size() > largest_image) throw damaged_code();
  std::string bytes(unpacked_size, '\0');
  std::size_t size = 0;
  if (packing == Packing::zstd) {
    size = unpacker<std::size_t(void*, std::size_t, const void*, std::size_t)>(
        "libzstd", "ZSTD_decompress")(bytes.data(), bytes.size(), stored.data(), stored.size());
  } else if (packing == Packing::lz4) {
    size = unpacker<int(const char*, char*, int, int)>("liblz4", "LZ4_decompress_safe")(
        stored.data(), bytes.data(), static_cast<int>(stored.size()),
        static_cast<int>(bytes.size()));
  } else {
    bytes = stored;
  }
  if (size > bytes.size()) throw damaged_code();  // Both libraries' errors are negative.
  if (is_ptx) bytes.resize(std::strlen(bytes.c_str()));
  return bytes;
}

std::vector<std::vector<Image>> fatbins_in(std::string_view file) {
  std::vector<std::vector<Image>> fatbins;
  for (std::size_t at = file.find(signature); at != file.npos; at = file.find(signature, at + 1)) {
    try {
      const auto size = record_at<std::uint64_t>(file, at + signature.size());
      fatbins.push_back(images_in(slice(file, at + 16, size)));
      at += size;
    } catch (const Error&) {
      // Host code that handles fatbins holds the signature too.
    }
  }
  return fatbins;
}

}  // namespace vectune
