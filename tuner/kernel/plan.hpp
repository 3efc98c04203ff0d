#pragma once

#include <cstdint>
#include <string>

#include "tuner/core/config.hpp"
#include "tuner/core/problem.hpp"
#include "tuner/kernel/templates.hpp"

namespace vectune {

// The tuner launches with the very formulas that it exports.
#include "templates/elementwise/shape.cuh"

/// The newest architecture that the templates know. It accepts every config that any does.
inline constexpr int newest_arch = 120;

/// The op's canonical name. Throws bad input for one that does not exist.
std::string parse_op(std::string_view text);

/// What one launch reads and writes.
std::uint64_t bytes_moved(const Problem& problem);

/// "add_f16", the name of the exported function.
std::string function_name(const Workload& workload);
/// "AddF16", the template's struct for the arithmetic, and the file that holds it.
std::string op_struct(const Workload& workload);
std::string op_file(const Workload& workload);
/// The file that holds the config's kernel family.
std::string family_file(const Config& config);

/// The device code that all configs of a workload share.
std::string device_source(const Templates& templates, const Workload& workload);

/// Changes when the workload's kernels or their launch do, which makes older results stale.
std::string source_fingerprint(const Templates& templates, const Workload& workload);

Shape shape_of(const Config& config);
bool is_dependent(const Config& config);

/// A struct of the config's compile-time constants, with a `run` that calls its kernel family.
/// `extra_members` goes into it as it is.
std::string config_struct(const Config& config, std::string_view name,
                          std::string_view extra_members = {});

/// An `extern "C"` kernel that calls `function` on its arrays. `config` names a `config_struct`,
/// and `scope` qualifies the names.
std::string entry_point(const Workload& workload, std::string_view name, std::string_view config,
                        std::string_view function, std::string_view scope = {});

/// How to build and launch one config. Configs that differ only in their grid or residency share
/// an entry.
struct Plan {
  std::string entry;
  std::string definition;  ///< Defines `entry`, after `device_source`.
  Shape shape{};
  bool dependent = false;
};

Plan make_plan(const Workload& workload, const Config& config);

}  // namespace vectune
