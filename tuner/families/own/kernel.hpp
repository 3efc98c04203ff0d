#pragma once

#include <map>
#include <set>

#include "tuner/op/op.hpp"
#include "tuner/op/quantities.hpp"

namespace vectune {

/// A kernel of the user's file, and how to launch it. The numbers are `Quantity`s.
struct OwnLaunch {
  std::string kernel;              ///< Its template arguments may name the parameters, and `dtype`.
  std::vector<std::string> block;  ///< One to three.
  std::vector<std::string> grid;
  std::string shared = "0";
  std::vector<std::string> arguments;  ///< Names of the job's, in the kernel's order.
  bool cooperative = false;
};

/// The launches of one call, and the file that has their kernels.
struct OwnCall {
  std::string file;  ///< Its name, without the folder.
  UserSource source;
  std::vector<OwnLaunch> launches;

  // What `bind_to_source` finds.
  Overrides macros;     ///< The parameters that are defined as macros, and `dtype`.
  Overrides overrides;  ///< Those that take the place of a value in the source.
  std::shared_ptr<const SourceTree> tree;  ///< Null if NVRTC compiles it.

  bool passes(const std::string& argument) const {
    return std::ranges::any_of(
        launches, [&](const OwnLaunch& launch) { return contains(launch.arguments, argument); });
  }
};

/// A user's kernel as their job describes it.
struct OwnKernel {
  std::string job;  ///< The path of the job file, if there is one.
  OwnCall call;
  std::vector<std::string> axes = {"n"};
  std::vector<Operand> arguments;                ///< With the constants, which are symbols.
  std::map<std::string, std::string> variables;  ///< Each constant's name in C++.
  std::set<std::string> zeroed;    ///< The scratch arrays that each call begins by zeroing.
  bool names_cooperative = false;  ///< The job says whether its launches are.

  // One of these three says what is right.
  std::string check;  ///< An expression in the arguments' names.
  std::optional<OwnCall> reference;
  std::optional<Config> reference_config;  ///< A complete one.
  std::optional<double> tolerance;

  std::string compiler = "auto";  ///< Or "nvcc", or "nvrtc".
  std::string data_flags;         ///< As they are repeated in a printed command.
  CompilerFlags flags;
  SpaceDefinition space;
  std::vector<std::string> constraints;
  /// For what compilers make. With none, no compiler is asked about the source.
  std::optional<std::filesystem::path> cache_folder;

  // What `bind_to_source` finds.
  std::vector<Operand> stated_arguments;  ///< As they were before it.
  std::optional<Dtype> usual_dtype;       ///< For a job that names none.
  std::optional<Dtype> declared_dtype;    ///< The same, if the kernel can take no other.
  std::string why_no_dtype;               ///< The compiler's error, if that is why.
  std::vector<std::string> notes;         ///< To warn of.

  const Operand& argument(const std::string& name) const {
    return arguments.at(index_in(arguments, name, &Operand::name));
  }

  const OwnCall& reference_call() const { return reference ? *reference : call; }
  Config reference_settings() const { return reference_config.value_or(space.default_config); }

  /// They may name the parameters that the config has.
  Quantities quantities(const Config& config, const Problem& problem = {}) const {
    return {axes, problem, space.parameters, config};
  }
};

/// A pointer that the kernel gets as null. It is an argument, but no operand of the op.
inline bool is_null(const Operand& argument) {
  return argument.is_array() && !argument.is_symbol && argument.amount.empty();
}

inline bool is_scratch(const Operand& argument) { return argument.role == Operand::Role::scratch; }

/// Its `check`, as it is written. Throws bad input if that is no expression.
NamedFormula check_formula(const OwnKernel& own);
/// Returns it. Throws bad input for one that the checks by tolerance do not know.
Dtype require_own_dtype(Dtype dtype);
/// What the check is evaluated in: f64, unless all its arrays hold integers.
Dtype check_dtype(const OwnKernel& own, Dtype dtype);

/// One for each whole number that the job gives by value. An export takes it from its caller,
/// though the launch may suit only that value.
std::vector<std::string> scalar_warnings(const OwnKernel& own);

/// The names of the job's constants that the call's file has.
std::vector<std::string> constants_of(const OwnKernel& own, const OwnCall& call);

/// The constant's C++ name for a dtype.
std::string variable_name(const OwnKernel& own, const std::string& constant, Dtype dtype);
std::vector<std::string> variable_names(const OwnKernel& own, const OwnCall& call, Dtype dtype);

/// The kernel's C++ name under a config.
std::string kernel_name(const OwnLaunch& launch, const Config& config, Dtype dtype);

}  // namespace vectune
