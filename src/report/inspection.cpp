#include "src/report/inspection.hpp"

#include <fmt/format.h>

#include "tuner/inspect/occupancy.hpp"

namespace vectune {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

constexpr std::array<std::pair<Access::Kind, const char*>, 3> access_kinds = {
    {{Access::Kind::load, "loads"},
     {Access::Kind::store, "stores"},
     {Access::Kind::atomic, "atomics"}}};

std::optional<Occupancy> occupancy_of(const Inspection& kernel, const Resources& resources) {
  return occupancy_of(resources, kernel.code.target.arch, kernel.block,
                      kernel.dynamic_shared_bytes);
}

std::string occupancy_text(const Inspection& kernel, const Resources& resources) {
  const std::optional<Occupancy> occupancy = occupancy_of(kernel, resources);
  if (!occupancy) return "not known: vectune lacks the limits of " + kernel.code.target.name();
  return fmt::format("{:.0f}%: {} × {} threads{} an SM, limited by {}", 100 * occupancy->share,
                     occupancy->blocks_per_sm, kernel.block,
                     kernel.block_is_assumed ? " (see --block)" : "", occupancy->limit);
}

int count_instructions(const Census& census) {
  int total = 0;
  for (const auto& [opcode, count] : census.opcodes) total += count;
  return total;
}

std::string accesses_text(const Census& census, Access::Kind kind) {
  std::vector<std::string> pieces;
  for (const auto& [access, count] : census.accesses) {
    if (access.kind != kind) continue;
    const std::string width = access.bytes == 0 ? "bulk" : fmt::format("{} bytes", access.bytes);
    const std::string hint = access.hint.empty() ? "" : " (" + access.hint + ')';
    pieces.insert(access.bytes == 0 ? pieces.end() : pieces.begin(),
                  fmt::format("{} × {}{}", count, width, hint));
  }
  return pieces.empty() ? "none" : join(pieces, ", ");
}

/// Two builds of one kernel have the same rows.
Rows rows_of(const Inspection& kernel) {
  const KernelCode& code = kernel.code;
  Rows rows;
  if (code.resources) {
    const Resources& used = *code.resources;
    std::string spills = used.local_bytes == 0 ? "none" : "not recorded in a built file";
    if (code.spills) {
      spills = code.spills->stored_bytes == 0
                   ? "none"
                   : fmt::format("{} bytes stored, {} loaded", code.spills->stored_bytes,
                                 code.spills->loaded_bytes);
    }
    rows = {{"registers", std::to_string(used.registers)},
            {"spills", spills},
            {"local memory", fmt::format("{} bytes", used.local_bytes)},
            {"shared memory", fmt::format("{} bytes static, {} dynamic", used.shared_bytes,
                                          kernel.dynamic_shared_bytes)},
            {"occupancy", occupancy_text(kernel, used)}};
  }
  if (code.census) {
    rows.emplace_back("instructions", std::to_string(count_instructions(*code.census)));
    for (const auto& [kind, name] : access_kinds)
      rows.emplace_back(name, accesses_text(*code.census, kind));
  }
  return rows;
}

std::string opcode_changes(const Census& before, const Census& after) {
  std::map<std::string, int> changes = after.opcodes;
  for (const auto& [opcode, count] : before.opcodes) changes[opcode] -= count;
  std::vector<std::string> pieces;
  for (const auto& [opcode, change] : changes) {
    if (change != 0) pieces.push_back(fmt::format("{:+} {}", change, opcode));
  }
  return join(pieces, ", ");
}

void add_warnings_only_of(const KernelCode& one, const KernelCode& other, const std::string& label,
                          std::vector<std::string>& lines) {
  const std::vector<Finding> others = findings_of(other);
  // A debug build hides the other warnings, which says nothing of their causes.
  if (!other.debug_flag.empty()) return;
  for (const Finding& each : findings_of(one)) {
    if (!contains(others, each.kind, &Finding::kind)) lines.push_back(label + each.what);
  }
}

}  // namespace

std::string inspection_text(const Inspection& kernel) {
  const KernelCode& code = kernel.code;
  std::string source = "from SASS";
  if (code.sass.empty())
    source = (code.census ? "from PTX, since " : "with no instructions, since ") + code.why_no_sass;
  std::string text = kernel.subject.empty() ? "" : kernel.subject + '\n';
  text += fmt::format("{} for {}, {}\n", one_line(code.name), code.target.name(), source);
  for (const auto& [name, value] : rows_of(kernel)) {
    if (name != "atomics" || value != "none") text += fmt::format("  {:15}{}\n", name, value);
  }
  const std::vector<Finding> findings = findings_of(code);
  for (const Finding& finding : findings)
    text += fmt::format("  warning: {}\n      fix: {}\n", finding.what, finding.fix);
  if (findings.empty() && code.census) text += "  Nothing found that costs speed.\n";
  return text;
}

Json inspection_json(const Inspection& kernel) {
  const KernelCode& code = kernel.code;
  Json json = kernel.subject_json;
  json.update({{"name", code.name},
               {"symbol", code.symbol},
               {"arch", code.target.arch},
               {"target", code.target.name()},
               {"block", kernel.block},
               {"dynamic_shared_bytes", kernel.dynamic_shared_bytes}});
  for (const char* key : {"registers", "local_bytes", "shared_bytes", "occupancy", "spills",
                          "read_from", "instructions", "loads", "stores", "atomics"})
    json[key] = nullptr;
  if (code.resources) {
    json["registers"] = code.resources->registers;
    json["local_bytes"] = code.resources->local_bytes;
    json["shared_bytes"] = code.resources->shared_bytes;
    if (const auto occupancy = occupancy_of(kernel, *code.resources)) {
      json["occupancy"] = {{"share", occupancy->share},
                           {"blocks_per_sm", occupancy->blocks_per_sm},
                           {"limit", occupancy->limit}};
    }
  }
  if (code.spills) {
    json["spills"] = {{"stored_bytes", code.spills->stored_bytes},
                      {"loaded_bytes", code.spills->loaded_bytes}};
  }
  if (code.census) {
    json["read_from"] = code.census->language == AssemblyLanguage::sass ? "sass" : "ptx";
    json["instructions"] = count_instructions(*code.census);
    for (const auto& [kind, name] : access_kinds) {
      Json& list = json[name] = Json::array();
      for (const auto& [access, count] : code.census->accesses) {
        if (access.kind == kind)
          list.push_back({{"bytes", access.bytes}, {"hint", access.hint}, {"count", count}});
      }
    }
  }
  json["findings"] = to_json(findings_of(code));
  return json;
}

std::vector<std::string> differences(const Inspection& before, const Inspection& after) {
  const KernelCode& a = before.code;
  const KernelCode& b = after.code;
  std::vector<std::string> lines;
  if (a.target != b.target)
    lines.push_back(fmt::format("target: {} -> {}", a.target.name(), b.target.name()));
  const Rows old_rows = rows_of(before);
  const Rows new_rows = rows_of(after);
  for (std::size_t i = 0; i < std::min(old_rows.size(), new_rows.size()); ++i) {
    const auto& [name, value] = old_rows[i];
    if (old_rows[i] != new_rows[i])
      lines.push_back(fmt::format("{}: {} -> {}", name, value, new_rows[i].second));
  }
  if (a.resources && b.resources && a.resources->machine_code == b.resources->machine_code)
    return lines;
  add_warnings_only_of(b, a, "new warning: ", lines);
  add_warnings_only_of(a, b, "warning gone: ", lines);
  const std::string changes = a.census && b.census ? opcode_changes(*a.census, *b.census) : "";
  lines.push_back(
      changes.empty()
          ? "the same opcodes, with other modifiers, operands or order: see --ptx, --sass"
          : "opcodes: " + changes);
  return lines;
}

}  // namespace vectune
