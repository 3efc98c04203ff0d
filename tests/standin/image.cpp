#include "tests/standin/image.hpp"

#include <elf.h>

#include <cstdint>
#include <cstring>

namespace standin {
namespace {

template <class T>
T item(const char* list, std::size_t index = 0) {
  T value;
  std::memcpy(&value, list + index * sizeof value, sizeof value);
  return value;
}

/// Each record of a kernel's .nv.info is a format, an attribute, and two bytes of value or length.
int count_parameters(const char* record, const char* end) {
  constexpr char has_length = 4;
  constexpr char parameter_info = 0x17;
  int count = 0;
  for (; record < end; record += 4 + (record[0] == has_length ? item<std::uint16_t>(record, 1) : 0))
    count += record[1] == parameter_info ? 1 : 0;
  return count;
}

}  // namespace

std::optional<Image> read_image(const char* bytes) {
  const auto header = item<Elf64_Ehdr>(bytes);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  const auto section = [&](std::size_t index) {
    return item<Elf64_Shdr>(bytes + header.e_shoff, index);
  };
  const std::string info = ".nv.info.";
  Image image;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr part = section(i);
    const char* start = bytes + part.sh_offset;
    const std::string name = bytes + section(header.e_shstrndx).sh_offset + part.sh_name;
    if (name.starts_with(info))
      image.kernels[name.substr(info.size())] = count_parameters(start, start + part.sh_size);
    for (std::size_t k = 0; part.sh_type == SHT_SYMTAB && k < part.sh_size / part.sh_entsize; ++k) {
      const auto symbol = item<Elf64_Sym>(start, k);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) continue;
      image.variables[bytes + section(part.sh_link).sh_offset + symbol.st_name].resize(
          symbol.st_size);
    }
  }
  return image;
}

}  // namespace standin
