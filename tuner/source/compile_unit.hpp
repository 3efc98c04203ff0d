#pragma once

#include <memory>

#include "tuner/source/source_tree.hpp"
#include "tuner/source/user_source.hpp"

namespace vectune {

/// The same program for nvcc.
struct NvccUnit {
  std::shared_ptr<const SourceTree> tree;
  std::string source;    ///< It includes from the tree.
  int special_arch = 0;  ///< Where it is built with `special_suffix`, as for sm_90a.
  std::string special_suffix;
  /// Why NVRTC may not take its place, if so.
  std::string why_only_nvcc;
};

/// One program.
struct CompileUnit {
  std::string source;  ///< For NVRTC.
  std::vector<std::string> options;
  /// Kernels by their C++ names, such as "ns::scale<float, 4>". `extern "C"` ones too.
  std::vector<std::string> kernels;
  bool is_users = false;  ///< It may include the toolkit's headers.
  std::vector<std::string>
      variables;                 ///< `__constant__` and `__device__` ones, by their C++ names.
  std::optional<NvccUnit> nvcc;  ///< If there is one, that is what is built.
  std::string checks;            ///< Assertions about its kernels, which follow either source.

  void prepend(const std::string& code);
  CompileUnit for_nvrtc() const;
  /// For comparing code: an assertion holds its file, its line and its function's name.
  CompileUnit without_assertions() const;
};

/// What a config defines before the user's code: its macros, and for each one that stands in a
/// `#pragma unroll`, where nvcc expands none, a constant of the same name.
std::string config_text(const UserSource& source, const std::vector<Macro>& macros);

/// The includes for types, such as __half, that a config names and the file does not.
std::string config_includes(const UserSource& source, const std::vector<Macro>& macros,
                            const std::vector<std::string>& kernels);

/// `macros` come after those of `flags`, and apply to the user's text but not the toolkit's
/// headers. With no tree it is for NVRTC.
CompileUnit compile_unit(const UserSource& source, const CompilerFlags& flags,
                         const std::vector<Macro>& macros, const std::vector<std::string>& kernels,
                         const std::shared_ptr<const SourceTree>& tree = nullptr);

}  // namespace vectune
