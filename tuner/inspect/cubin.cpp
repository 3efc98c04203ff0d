#include "tuner/inspect/cubin.hpp"

#include <elf.h>

#include <cstdint>
#include <map>

#include "tuner/inspect/bytes.hpp"

namespace vectune {
namespace {

constexpr unsigned entry_flag = 0x10;

// The attributes in the .nv.info sections, as `cuobjdump -elf` names them.
enum Attribute { max_threads = 0x05, frame_size = 0x11, min_stack_size = 0x12, regcount = 0x2f };

struct Section {
  std::string_view content;
  std::size_t size = 0;  ///< Shared memory has a size and no content.
};

std::map<std::string, Section> sections_of(std::string_view bytes) {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0);
  const auto entry = [&](std::size_t i) {
    return record_at<Elf64_Shdr>(bytes, header.e_shoff + i * sizeof(Elf64_Shdr));
  };
  const Elf64_Shdr names = entry(header.e_shstrndx);
  std::map<std::string, Section> sections;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr section = entry(i);
    sections[text_at(bytes, names.sh_offset + section.sh_name)] = {
        bytes.substr(std::min(section.sh_offset, bytes.size()), section.sh_size), section.sh_size};
  }
  return sections;
}

/// Calls `use(attribute, value)` for each attribute that has more than two bytes.
template <class Use>
void for_each_attribute(std::string_view info, Use use) {
  struct Head {
    std::uint8_t format, attribute;
    std::uint16_t size;
  };
  constexpr int sized_format = 4;
  for (std::size_t at = 0; at < info.size(); at += sizeof(Head)) {
    const auto head = record_at<Head>(info, at);
    if (head.format != sized_format) continue;
    use(head.attribute, slice(info, at + sizeof head, head.size));
    at += head.size;
  }
}

/// Newer cubins have the suffix only in ptxas's command line, which `tool_note` holds.
CodeTarget target_in(const Elf64_Ehdr& header, std::string_view tool_note) {
  const bool is_old = header.e_ident[EI_ABIVERSION] < 8;
  const auto arch = static_cast<int>(header.e_flags >> (is_old ? 0 : 8) & 255);
  for (const char* suffix : {"a", "f"}) {
    if (tool_note.find(CodeTarget{arch, suffix}.name("-arch sm_")) != tool_note.npos)
      return {arch, suffix};
  }
  const unsigned one_arch_flag = is_old ? 0x800 : 0x8;
  return {arch, (header.e_flags & one_arch_flag) != 0 ? "a" : ""};
}

}  // namespace

bool is_cubin(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) && bytes.size() >= sizeof(Elf64_Ehdr) &&
         record_at<Elf64_Ehdr>(bytes, 0).e_machine == EM_CUDA;
}

Cubin read_cubin(std::string_view bytes) {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0);
  std::map<std::string, Section> sections = sections_of(bytes);
  const std::string_view names = sections[".strtab"].content;
  Cubin cubin;
  const std::string_view tool_note = sections[".note.nv.tkinfo"].content;
  cubin.target = target_in(header, tool_note);
  cubin.has_trigonometry = names.find("__cudart_i2opi") != names.npos;
  // -lineinfo leaves other debug sections than this. The note holds ptxas's command line.
  if (tool_note.find("-O 0 ") != names.npos) cubin.debug_flag = "-Xptxas -O0";
  if (sections.contains(".debug_info")) cubin.debug_flag = "-G";

  std::map<std::size_t, Resources> by_symbol;
  const std::string_view symbols = sections[".symtab"].content;
  for (std::size_t i = 0; i < symbols.size() / sizeof(Elf64_Sym); ++i) {
    const auto symbol = record_at<Elf64_Sym>(symbols, i * sizeof(Elf64_Sym));
    if ((symbol.st_other & entry_flag) == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    Resources& kernel = by_symbol[i];
    kernel.symbol = text_at(names, symbol.st_name);
    kernel.machine_code = sections[".text." + kernel.symbol].content;
    kernel.shared_bytes = static_cast<int>(sections[".nv.shared." + kernel.symbol].size & 0xffffff);
    // From sm_90 on, the section holds the KiB that the system reserves in each block.
    if (cubin.target.arch >= 90 && header.e_type == ET_EXEC && kernel.shared_bytes >= 1024)
      kernel.shared_bytes -= 1024;
    for_each_attribute(sections[".nv.info." + kernel.symbol].content, [&](int kind, auto value) {
      if (kind != max_threads) return;
      const auto side = [&](std::size_t axis) { return record_at<unsigned>(value, 4 * axis); };
      kernel.max_block = static_cast<int>(std::min(side(0) * side(1) * side(2), 1024U));
    });
  }
  for_each_attribute(sections[".nv.info"].content, [&](int kind, auto value) {
    if (kind != regcount && kind != frame_size && kind != min_stack_size) return;
    const auto kernel = by_symbol.find(record_at<unsigned>(value, 0));
    if (kernel == by_symbol.end()) return;
    int& figure = kind == regcount ? kernel->second.registers : kernel->second.local_bytes;
    figure = std::max(figure, record_at<int>(value, 4));
  });
  for (auto& [index, kernel] : by_symbol) cubin.kernels.push_back(std::move(kernel));
  return cubin;
}

}  // namespace vectune
