#pragma once

#include <set>

#include "tuner/source/compiler_flags.hpp"

namespace vectune {

struct KernelDeclaration {
  struct Parameter {
    std::string name;
    std::string type;  ///< Without `const`, `*` and `__restrict__`: "unsigned int", "__half", "T".
    bool is_pointer = false;
    bool is_const = false;  ///< What it points to is.
  };

  std::string name;  ///< With its namespaces.
  std::vector<std::string> template_parameters;
  std::vector<Parameter> parameters;
};

/// A user's .cu file as NVRTC can take it, and as an export can hold it.
struct UserSource {
  /// The file with its own headers written out in it and its host code left out. `#line` directives
  /// keep every line's place. It includes nothing.
  std::string device_text;
  /// Lines to go before it, at file scope, such as "#include <cuda_fp16.h>". nvcc takes them too.
  std::string includes;
  std::set<std::string> identifiers;  ///< Every one in `device_text`.
  std::set<std::string> macros;       ///< Those that `device_text` may define.
  std::vector<KernelDeclaration> kernels;
  /// Changes with the code of `device_text`, but not with comments, layout or the files' folders.
  std::string fingerprint;
  /// Those of `macros` that it defines with no `#ifndef`, so that a config's value would be lost.
  std::set<std::string> fixed_macros;
  std::vector<std::filesystem::path> files;  ///< All that were read for it.
};

/// Throws bad input, with the file and line where there is one.
UserSource load_source(const std::filesystem::path& file, const CompilerFlags& flags);

/// One NVRTC program.
struct CompileUnit {
  std::string source;
  std::vector<std::string> options;
  /// Kernels by their C++ names, such as "ns::scale<float, 4>". `extern "C"` ones too.
  std::vector<std::string> kernels;
  bool is_users = false;  ///< It may include the toolkit's headers.
  std::vector<std::string>
      variables;  ///< `__constant__` and `__device__` ones, by their C++ names.
};

/// `macros` come after those of `flags`, and apply to the user's text but not the toolkit's
/// headers.
CompileUnit compile_unit(const UserSource& source, const CompilerFlags& flags,
                         const std::vector<Macro>& macros, const std::vector<std::string>& kernels);

}  // namespace vectune
