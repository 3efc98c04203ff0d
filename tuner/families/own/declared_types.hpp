#pragma once

// The types that a user's kernels take.

#include "tuner/families/own/kernel.hpp"
#include "tuner/jit/compiler.hpp"

namespace vectune {

using DeclaredParameter = KernelDeclaration::Parameter;

/// What a call's file declares, at one dtype and config.
struct DeclaredTypes {
  struct Constant {
    std::string type;  ///< Of an element.
    std::uint64_t bytes = 0;
  };

  /// For each launch. Nothing where it is not known.
  std::vector<std::optional<std::vector<DeclaredParameter>>> launches;
  std::vector<Constant> constants;
  bool is_from_compiler = false;  ///< Else a name may stand for any type.
  std::string error;              ///< Why it is not.
};

/// As far as the text tells.
DeclaredTypes declared_in_text(const OwnKernel& own, const OwnCall& call, Dtype dtype);
/// The same, if the compiler fails.
DeclaredTypes ask_compiler(Compiler& compiler, const OwnKernel& own, const OwnCall& call,
                           Dtype dtype);

/// The dtype that a C++ type stands for. Nothing for structs, unknown names, and vectors such as
/// `float4`, which often only carry bytes.
std::optional<Dtype> dtype_named(std::string_view type);
/// Also f32 for `float4`, and so on.
std::optional<Dtype> dtype_suggested_by(std::string_view type);

}  // namespace vectune
