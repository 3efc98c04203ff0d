#include "tuner/inspect/census.hpp"

#include <algorithm>
#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Kind = Access::Kind;

/// 4 for "f32" or "bf16x2", and 0 for a word that is no type.
int bytes_of_type(std::string_view word) {
  const std::size_t digit = word.find_first_of("0123456789");
  if (digit == word.npos) return 0;
  const std::string type = lowercase(word);
  if (digit != 0 && !is_among(type.substr(0, digit), "b u s f bf")) return 0;
  std::int64_t bits = 1;
  for (const std::string& factor : split(type.substr(digit), 'x'))
    bits = std::clamp<std::int64_t>(parse_integer(factor).value_or(0), 0, 256) * bits % 512;
  return static_cast<int>(bits / 8);
}

std::optional<Access> ptx_access(const Statement& in) {
  if (in.name() == "cp" && in.has("global") && !in.has("prefetch")) {
    if (!in.has("bulk")) {
      const std::vector<std::string> operands = split(in.operands, ',');
      const auto bytes = operands.size() > 2 ? parse_integer(operands[2]) : std::nullopt;
      return Access{Kind::load, static_cast<int>(bytes.value_or(16)), "async"};
    }
    const auto to = std::find_if(in.parts.begin(), in.parts.end(), [](const std::string& part) {
      return part == "global" || part.starts_with("shared");
    });
    return Access{*to == "global" ? Kind::store : Kind::load, 0, ""};
  }
  if (!is_among(in.name(), "ld ldu st atom red")) return std::nullopt;
  if (in.operands.find("[%SP") != std::string::npos) return std::nullopt;  // The stack.
  const Kind kind = in.name() == "st"     ? Kind::store
                    : in.name()[0] == 'l' ? Kind::load
                                          : Kind::atomic;
  std::vector<std::string> hints;
  if (!in.has("global")) hints.emplace_back("generic");
  int lanes = 1;
  int bytes = 0;
  for (const std::string& part : in.parts) {
    if (is_among(part.substr(0, part.find(':')), "shared local param const")) return std::nullopt;
    if (is_among(part, "v2 v4 v8")) lanes = part[1] - '0';
    if (is_among(part, "ca cg cs lu cv nc wt volatile") || part[0] == 'L') hints.push_back(part);
    bytes = std::max(bytes, bytes_of_type(part));
  }
  return Access{kind, lanes * bytes, join(hints, ".")};
}

std::optional<Access> sass_access(const Statement& in) {
  const std::string& name = in.name();
  if (name == "UBLKCP" && in.has("G"))
    return Access{in.parts[1] == "G" ? Kind::store : Kind::load, 0, ""};
  if (name == "UTMALDG" || name == "UTMASTG")
    return Access{name == "UTMASTG" ? Kind::store : Kind::load, 0, ""};
  Access access{Kind::load, 4};
  if (is_among(name, "STG ST")) {
    access.kind = Kind::store;
  } else if (is_among(name, "ATOMG ATOM REDG RED")) {
    access.kind = Kind::atomic;
  } else if (!is_among(name, "LDG LD LDGSTS")) {
    return std::nullopt;
  }
  const std::map<std::string_view, const char*> words = {
      {"LD", "generic"},
      {"ST", "generic"},
      {"LDGSTS", "async"},
      {"CONSTANT", "nc"},
      {"SM", "ca"},
      {"GPU", "cg"},
      {"SYS", access.kind == Kind::store ? "wt" : "cv"},
      {"EF", "cs"},
      {"LU", "lu"},
      {"EL", "L1::evict_last"},
      {"NA", "L1::no_allocate"},
      {"LTC64B", "L2::64B"},
      {"LTC128B", "L2::128B"},
      {"LTC256B", "L2::256B"}};
  std::vector<std::string> hints;
  for (const std::string& part : in.parts) {
    if (const int bytes = bytes_of_type(part)) access.bytes = bytes;
    // Before sm_80, a plain access has a scope too.
    const bool is_scope = is_among(part, "SM GPU SYS");
    if (access.kind != Kind::atomic && words.contains(part) && (!is_scope || in.has("STRONG")))
      hints.emplace_back(words.at(part));
  }
  access.hint = join(hints, ".");
  return access;
}

void count_ptx_arithmetic(const Statement& in, Census& census) {
  const std::string& type = in.parts.back();
  if (in.name() == "cvt") {
    if (type == "f32" && in.has("f64")) ++census.f32_to_f64;
    if (type == "f64" && (in.has("f32") || in.has("f16") || in.has("bf16")))
      ++census.f64_to_narrower;
  }
  if (is_among(in.name(), "add sub mul fma")) {
    if (is_among(type, "f16 bf16")) ++census.single_halves;
    if (is_among(type, "f16x2 bf16x2")) ++census.paired_halves;
  }
  if (type == "f64" && is_among(in.name(), "add sub mul fma div rcp sqrt setp"))
    ++census.f64_arithmetic;
  if (is_among(in.name(), "div rem") && type[0] != 'f' &&
      split(in.operands, ',').back().starts_with('%'))
    ++census.divisions;
}

void count_sass_arithmetic(const Statement& in, Census& census) {
  if (in.name() == "F2F" && in.has("F64"))
    ++(in.parts[1] == "F64" ? census.f32_to_f64 : census.f64_to_narrower);
  if (is_among(in.name(), "DADD DMUL DFMA DSETP")) ++census.f64_arithmetic;
  // No instruction divides. The sequence that does starts from the divisor, rounded up to a float.
  if (is_among(in.name(), "I2F UI2F") && in.has("RP")) ++census.divisions;
  // These also convert to f32, and with no source register, load a constant.
  if (!is_among(in.name(), "HADD2 HMUL2 HFMA2") || in.has("F32")) return;
  int sources = 0;
  int broadcast = 0;
  for (const std::string& operand : split(in.operands.substr(in.operands.find(',') + 1), ',')) {
    if (operand.find('R') == operand.npos || operand.find("RZ") != operand.npos) continue;
    ++sources;
    if (operand.find("H0_H0") != operand.npos || operand.find("H1_H1") != operand.npos) ++broadcast;
  }
  if (sources > 0) ++(broadcast == sources ? census.single_halves : census.paired_halves);
}

/// Finds narrow accesses at neighbouring offsets from one address.
class Neighbours {
 public:
  void add(const Statement& in, const Access& access) {
    if (access.bytes >= 16) wide_stretches_.insert(in.stretch);
    const std::size_t open = in.operands.rfind('[');
    if (access.bytes == 0 || access.bytes >= 16 || access.kind == Kind::atomic ||
        open == std::string::npos)
      return;
    const std::vector<std::string> terms =
        split(in.operands.substr(open, in.operands.find(']', open) - open), '+');
    offsets_[{in.stretch, access, in.guard + terms.front()}].insert(
        terms.size() > 1 ? std::strtol(terms.back().c_str(), nullptr, 0) : 0);
  }

  Pieces longest(const Census& census) const {
    Pieces best;
    for (const auto& [key, offsets] : offsets_) {
      const auto& [stretch, access, base] = key;
      // Apart from the wide accesses that do the work, these are for a ragged end.
      if (widest_access(census, access.kind) >= 16 && !wide_stretches_.contains(stretch)) continue;
      const int count = static_cast<int>(offsets.size());
      const int total = count * access.bytes;
      const bool is_dense =
          *offsets.begin() >= 0 && *offsets.rbegin() - *offsets.begin() == total - access.bytes;
      // Other lengths, and offsets below 0, are a stencil's.
      const bool is_vector = total % 16 == 0 || (total == 8 && count >= 4);
      if (is_dense && is_vector && count > best.count) best = {count, access.bytes};
    }
    return best;
  }

 private:
  std::map<std::tuple<int, Access, std::string>, std::set<long>> offsets_;
  std::set<int> wide_stretches_;
};

}  // namespace

Census take_census(AssemblyLanguage language, std::string_view text) {
  const bool is_ptx = language == AssemblyLanguage::ptx;
  Census census{language};
  Neighbours neighbours;
  for (const Statement& in : instructions_of(language, text)) {
    ++census.opcodes[in.name()];
    (is_ptx ? count_ptx_arithmetic : count_sass_arithmetic)(in, census);
    if (const auto access = is_ptx ? ptx_access(in) : sass_access(in)) {
      ++census.accesses[*access];
      neighbours.add(in, *access);
    }
  }
  census.pieces = neighbours.longest(census);
  return census;
}

int widest_access(const Census& census, Kind kind) {
  int widest = 0;
  for (const auto& [access, count] : census.accesses) {
    if (access.kind == kind) widest = std::max(widest, access.bytes == 0 ? 16 : access.bytes);
  }
  return widest;
}

int widest_access(const Census& census) {
  return std::max(widest_access(census, Kind::load), widest_access(census, Kind::store));
}

}  // namespace vectune
