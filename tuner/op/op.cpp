#include "tuner/op/op.hpp"

#include <fmt/format.h>

#include "tuner/lang/shape.hpp"
#include "tuner/op/quantities.hpp"

namespace vectune {

Quantities Op::quantities(const Problem& problem) const { return {axes, problem}; }

void Op::require_dtype(Dtype dtype) const {
  if (!is_built_in(dtype)) {
    throw bad_input(fmt::format(
        "the dtype {} is only for {}single arrays of an expression, in --types. Built-in ops take "
        "{}",
        name_of(dtype), is_fp8(dtype) ? "" : "your own kernels, or ", join(dtype_names(), ", ")));
  }
  require_computable(formula, dtype);
}

std::vector<Array> Op::arrays(const Problem& problem) const {
  const Quantities known = quantities(problem);
  return mapped(filtered(operands, &Operand::is_array), [&](const Operand& each) {
    const bool follows_config = !is_general && each.role == Operand::Role::scratch;
    const std::int64_t elements = follows_config ? 1 : known.value(each.amount);
    if (!is_general && (elements < 1 || static_cast<std::uint64_t>(elements) > max_size)) {
      throw bad_input(fmt::format("at {}, {} has {} elements, and may have from 1 to {}",
                                  known.place(), each.name, elements, format_size(max_size)));
    }
    return Array{each, static_cast<std::uint64_t>(elements), each.dtype(problem.workload.dtype)};
  });
}

std::vector<std::uint64_t> Op::most_scratch(const Problem& problem, int) const {
  const auto is_scratch = [](const Array& each) { return each.role == Operand::Role::scratch; };
  return mapped(filtered(arrays(problem), is_scratch), &Array::elements);
}

std::size_t Op::array_index(const std::string& operand) const {
  return index_in(filtered(operands, &Operand::is_array), operand, &Operand::name);
}

std::uint64_t Op::footprint_bytes(const Problem& problem) const {
  std::uint64_t bytes = 0;
  for (const Array& array : arrays(problem))
    bytes += array.role == Operand::Role::scratch ? 0 : array.bytes();
  return bytes;
}

std::uint64_t Op::bytes_moved(const Problem& problem) const {
  std::uint64_t bytes = 0;
  for (const Array& array : arrays(problem))
    bytes += array.bytes() * (int{array.is_read()} + int{array.is_written()});
  return bytes;
}

const SpaceRules& Op::rules() const {
  return rules_ ? *rules_ : rules_.emplace(space_definition(), axes);
}

std::optional<Config> Op::revived(const Config& stored, const Target& target) const {
  const std::optional<Config> config = completed(stored);
  return config && !rules().objection(*config, target) && admits(*config, target) ? config
                                                                                  : std::nullopt;
}

Extents Op::hardest_shape(const Extents& tuned) const {
  // A general op has another kernel for a size that a config cannot take, so any size will do.
  return is_general && !fits_width ? largest_shape(axes.size()) : tuned;
}

std::optional<Config> Op::completed(const Config& stored) const {
  try {
    return rules().complete(stored);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string describe(const std::string& title, const Workload& workload) {
  const std::string line = one_line(title);
  const bool is_formula = line.find(" = ") != std::string::npos;
  return fmt::format("{1}{0}{1} {2} {3}", line, is_formula ? "'" : "", name_of(workload.dtype),
                     name_of(workload.cache));
}

std::string describe(const std::string& title, const Problem& problem) {
  return describe(title, problem.workload) + " at " + format_shape(problem);
}

std::string flags_of(const Workload& workload) {
  return fmt::format(" --dtype {} --cache {}", name_of(workload.dtype), name_of(workload.cache));
}

}  // namespace vectune
