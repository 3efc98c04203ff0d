#include "src/export/test_data.hpp"

#include <fmt/format.h>

#include "tuner/check/probe.hpp"
#include "tuner/op/quantities.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t most_embedded_bytes = 16 << 20;
constexpr std::size_t bytes_in_line = 48;

std::string bound_code(const Contents::Bound& bound, const Quantities& quantities, Dtype dtype) {
  std::string code;
  if (const auto* text = std::get_if<std::string>(&bound)) code = quantities.code(*text);
  if (const auto* real = std::get_if<double>(&bound)) code = fmt::format("{:#}", *real);
  if (const auto* whole = std::get_if<std::int64_t>(&bound)) {
    // The least of all has no literal.
    code = *whole < 0 ? fmt::format("{}LL - 1", *whole + 1) : fmt::format("{}LL", *whole);
  }
  return fmt::format("static_cast<{}>({})", is_integer(dtype) ? "long long" : "double", code);
}

std::string fill_code(const Contents& contents, const Quantities& quantities, Dtype dtype,
                      const std::string& array) {
  using Fill = Contents::Fill;
  if (contents.fill == Fill::random) return {};
  if (contents.fill == Fill::range) {
    return fmt::format(
        "  fill_with_{}({}, {},\n      {});\n", is_integer(dtype) ? "integers" : "reals", array,
        bound_code(contents.low, quantities, dtype), bound_code(contents.high, quantities, dtype));
  }
  if (contents.fill == Fill::iota || contents.fill == Fill::permutation) {
    return fmt::format("  fill_with_indices({}, Pattern::Kind::{});\n", array,
                       contents.fill == Fill::iota ? "iota" : "permutation");
  }
  return fmt::format("  {}.pattern = {{Pattern::Kind::constant, {:#x}, 0}};\n", array,
                     scalar_bits(dtype, contents.fill == Fill::ones ? 1.0 : 0.0));
}

}  // namespace

std::string TestData::statements(const Op& op, const Operand& operand, const Workload& workload,
                                 const std::string& array) {
  const Contents& contents = operand.contents;
  const Dtype dtype = operand.dtype(workload.dtype);
  std::string text = fill_code(contents, op.quantities({workload}), dtype, array);
  if (contents.file)
    text += fmt::format("  {0}.source = embedded({0}, {1});\n", array, embed(contents.file, dtype));
  if (contents.expected)
    text += fmt::format("  {0}.expected = embedded({0}, {1});\n", array,
                        embed(contents.expected, dtype));
  if (operand.is_written()) {
    text += fmt::format("  {}.tolerance = {:#};\n", array,
                        probe_array(op, operand, workload.dtype, {}).tolerance);
  }
  if (contents.floor > 0) text += fmt::format("  {}.floor = {:#};\n", array, contents.floor);
  return text;
}

std::string TestData::embed(const DataFile& file, Dtype dtype) {
  std::string name = fmt::format("data_{}_{}", file.fingerprint, name_of(dtype));
  if (contains(names_, name)) return name;
  names_.push_back(name);
  bytes_ += file.elements * element_bytes(dtype);
  if (bytes_ > most_embedded_bytes) {
    throw bad_input(fmt::format(
        "a self-test holds its data files, and {} takes them past {} MiB. Use a fill or a smaller "
        "size for it, or export without --self-test",
        file.path, most_embedded_bytes >> 20));
  }
  const std::string bytes = load_data(file, dtype);
  definitions_ += fmt::format("const char* const {} = \"\"", name);
  for (std::size_t at = 0; at < bytes.size(); at += bytes_in_line) {
    const auto* first = reinterpret_cast<const unsigned char*>(&bytes[at]);
    definitions_ += fmt::format(
        "\n\"{:02x}\"", fmt::join(first, first + std::min(bytes_in_line, bytes.size() - at), ""));
  }
  definitions_ += ";\n\n";
  return name;
}

}  // namespace vectune
