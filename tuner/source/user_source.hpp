#pragma once

#include <functional>

#include "tuner/source/compiler_flags.hpp"
#include "tuner/source/overrides.hpp"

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

/// A user's .cu file. nvcc reads all of it. The rest is found from its text alone, with no
/// compiler.
struct UserSource {
  std::filesystem::path path;
  std::vector<std::filesystem::path> files;  ///< All that were read for it.
  /// Changes with its code, but not with comments, layout, plain host functions or the folders.
  std::string fingerprint;

  /// For NVRTC and for exports: the file with its own headers written out in it and its host code
  /// left out. `#line` directives keep every line's place. It includes nothing.
  std::string device_text;
  /// Lines to go before it, at file scope, such as "#include <cuda_fp16.h>". nvcc takes them too.
  std::string includes;
  /// Why its device code cannot be taken out, if so. `device_text` is then all of its files' text,
  /// and only good for searching.
  std::string objection;
  std::set<std::string> identifiers;    ///< Every one in `device_text`.
  std::set<std::string> macros;         ///< Those that `device_text` may define.
  std::set<std::string> unroll_counts;  ///< The names that follow a `#pragma unroll`.
  std::vector<KernelDeclaration> kernels;
};

/// The files that a compiler reads for a source, or none if it cannot tell.
using FileLister = std::function<std::vector<std::filesystem::path>(const std::filesystem::path&,
                                                                    const CompilerFlags&)>;

/// `list_files` is asked only if the text does not tell. Throws bad input, with the file and line
/// where there is one.
UserSource load_source(const std::filesystem::path& file, const CompilerFlags& flags,
                       const FileLister& list_files = {}, const Overrides& overrides = {});

}  // namespace vectune
