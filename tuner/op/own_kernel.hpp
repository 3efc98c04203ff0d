#pragma once

#include <optional>
#include <set>

#include "tuner/op/formula.hpp"
#include "tuner/source/user_source.hpp"
#include "tuner/space/rules.hpp"

namespace vectune {

/// A parameter of a user's kernel.
struct OwnArgument {
  std::string name;
  bool read = false;  ///< With neither, it is a scalar.
  bool written = false;
  /// An array's dtype, or a scalar's: f32, f64, i32 or "i64". Empty for the job's dtype, or for a
  /// scalar, what that computes in.
  std::string type;
  /// An array's length, or a whole-number scalar's value, as a `Quantity`. Only a scalar's may
  /// name the parameters. Empty for a scalar that an export takes from its caller.
  std::string amount;
  double timed_value = 0;  ///< Of a scalar with no `amount`.

  bool is_array() const { return read || written; }
};

/// A kernel of the user's file, and how to launch it. The numbers are `Quantity`s.
struct OwnLaunch {
  std::string kernel;              ///< Its template arguments may name the parameters, and `dtype`.
  std::vector<std::string> block;  ///< One to three.
  std::vector<std::string> grid;
  std::string shared = "0";
};

/// A user's kernel as their job describes it.
struct OwnKernel {
  std::string file;  ///< Its name, without the folder.
  std::string job;   ///< The path of the job file, if there is one.
  OwnLaunch launch;
  std::vector<OwnArgument> arguments;

  // One of these three says what is right.
  std::string check;  ///< An expression in the arguments' names.
  std::optional<OwnLaunch> reference_kernel;
  std::optional<Config> reference_config;  ///< A complete one.
  std::optional<double> tolerance;

  UserSource source;
  CompilerFlags flags;
  SpaceDefinition space;
  std::vector<std::string> constraints;
  std::set<std::string> macros;  ///< The parameters that are defined as macros, and `dtype`.
};

/// The names and numbers in the text, among empty strings.
std::vector<std::string> words_of(std::string_view text);

/// Null if the source has no such kernel to be seen, or several. `kernel` may have template
/// arguments.
const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel);

/// "__half", "float", "long long": the C++ type of an array's elements, or of a scalar.
std::string c_type(const OwnArgument& argument, Dtype dtype);
Dtype dtype_of(const OwnArgument& array, Dtype dtype);
/// Of an array of this dtype.
double tolerance_of(const OwnKernel& own, Dtype dtype);

/// Throws bad input unless the quantity names only `n`, `element_bytes` and the config's
/// parameters.
void require_quantity(const OwnKernel& own, const std::string& quantity, const Config& config);

/// A whole-number expression of `n` and a complete config's parameters: its value, and its C++,
/// in `long long`s and a variable `n`. The C++ may call `cdiv`, `min`, `max` and `isqrt`.
std::int64_t evaluate(const OwnKernel& own, const std::string& quantity, const Config& config,
                      const Problem& problem);
std::string cpp_text(const OwnKernel& own, const std::string& quantity, const Config& config,
                     const Workload& workload);
/// The C++ of each constraint that names `n`, but not `arch`.
std::vector<std::string> cpp_conditions(const OwnKernel& own, const Config& config,
                                        const Workload& workload);

/// Whether the config lies in the job's space, which alone says what the kernel can do.
bool admits(const OwnKernel& own, const Config& config, const Target& target);

/// What a config makes of the source: the kernel's C++ name, and the macros to define before it.
std::string kernel_name(const OwnLaunch& launch, const Config& config, Dtype dtype);
std::vector<Macro> macros_of(const OwnKernel& own, const Config& config, Dtype dtype);

}  // namespace vectune
