#include "tuner/families/own/compiled_copies.hpp"

#include <fmt/format.h>

#include "tuner/families/own/type_questions.hpp"
#include "tuner/families/own/unit.hpp"

namespace vectune {
namespace {

/// A string literal over several lines. Text stays as readable as it can.
std::string literal_of(std::string_view bytes) {
  constexpr std::size_t width = 92;
  std::string text;
  std::string line;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if (byte == '\n' || byte == '\t') {
      line += byte == '\n' ? "\\n" : "\\t";
    } else if (byte >= ' ' && byte < 127 && !contains(std::string("\"\\?"), bytes[i])) {
      line += bytes[i];
    } else {
      const bool digit_follows = i + 1 < bytes.size() && '0' <= bytes[i + 1] && bytes[i + 1] <= '9';
      line += fmt::format("\\{:0{}o}", byte, digit_follows ? 3 : 1);
    }
    if (line.size() < width && byte != '\n' && i + 1 < bytes.size()) continue;
    text += fmt::format("\n    \"{}\"", line);
    line.clear();
  }
  return text;
}

std::string kernel_getter(const OwnKernel& own, const OwnCall& call, const Copy& copy,
                          const Listing& listing, std::size_t kernel) {
  const std::vector<std::string> alignments =
      answers_in(listing.entries.at(copy.kernels.size() + kernel));
  std::vector<std::string> types;
  for (const std::string& name : call.launches[copy.launches[kernel]].arguments) {
    const Operand& argument = own.argument(name);
    types.push_back(argument.is_array()
                        ? fmt::format("Aligned<{}>*", length_of(alignments.at(types.size())))
                        : argument.cpp_type(copy.dtype));
  }
  return fmt::format(
      "// {}\ninline auto vectune_kernel{}() {{\n  return find_kernel<void({})>(library(), "
      "\"{}\");\n}}\n",
      copy.kernels[kernel], kernel + 1, join(types, ", "), listing.entries[kernel]);
}

std::string images_text(const std::vector<CopyImage>& images) {
  std::string text;
  std::string rows;
  for (const auto& [arch, listing] : images) {
    text +=
        fmt::format("alignas(16) constexpr char sm_{0}[] ={1};\n", arch, literal_of(listing.cubin));
    rows += fmt::format("{{{0}, sm_{0}}}, ", arch);
  }
  return text + fmt::format(
                    "constexpr char ptx[] ={};\n\ninline cudaLibrary_t library() {{\n"
                    "  static Image images[] = {{{}{{0, ptx}}}};\n  return "
                    "library_for_device(images);\n}}\n",
                    literal_of(images.front().listing.ptx), rows);
}

}  // namespace

CompileUnit image_unit(const OwnKernel& own, const OwnCall& call, const Copy& copy) {
  std::vector<std::string> kernels = copy.kernels;
  for (const std::string& kernel : copy.kernels)
    kernels.push_back(question(fmt::format("vectune_alignments(&{})", kernel)));
  return file_unit(own, call, copy.settings, kernels, copy.constants);
}

CopiesText compiled_copies(const OwnKernel& own, const Copies& copies,
                           const std::vector<std::vector<CopyImage>>& images,
                           const Templates& templates) {
  CopiesText text{"#include <mutex>\n", templates.amalgamate({"own_image.cuh"}) + '\n'};
  std::vector<std::string> targets;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const Copy& copy = copies.all()[i];
    const Listing& listing = images[i].front().listing;
    for (const CopyImage& image : images[i]) add_once(targets, fmt::format("sm_{}", image.arch));
    std::string code = images_text(images[i]);
    for (std::size_t k = 0; k < copy.kernels.size(); ++k)
      code += kernel_getter(own, copies.call(), copy, listing, k);
    for (std::size_t k = 0; k < copy.constants.size(); ++k) {
      code += fmt::format(
          "inline cudaError_t vectune_constant{}(void** address) {{\n  return "
          "find_variable(address, library(), \"{}\");\n}}\n",
          k + 1, listing.entries.at(2 * copy.kernels.size() + k));
    }
    text.namespaces +=
        fmt::format("namespace source{0} {{\n{1}}}  // namespace source{0}\n\n", i + 1, code);
  }
  text.remarks = {
      fmt::format("It holds the machine code that was timed, for {}, and its PTX for later GPUs.",
                  join(targets, " and ")),
      "That needs CUDA 12.8 or later, and none of the job's flags."};
  return text;
}

}  // namespace vectune
