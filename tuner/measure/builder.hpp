#pragma once

#include "tuner/jit/compiler.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// Compiles the plans of one op and dtype.
///
/// nvcc is several times slower than NVRTC. So where the two make the same code of the default
/// config, a search may time NVRTC's code: a draft.
class Builder {
 public:
  struct Order {
    const Plan* plan;
    bool is_for_search = false;  ///< A draft will do, and after the deadline it may be left out.
  };
  struct Product : Built {
    bool is_draft = false;
  };

  Builder(int arch, int cuda_version, const std::filesystem::path& cache_folder)
      : compiler_(arch, cuda_version, cache_folder) {}

  Compiler& compiler() { return compiler_; }
  /// For the tuner's own kernels. Throws if they do not compile.
  ModulePtr build_whole(const std::string& source);

  /// `usual` is the unit of its default config.
  void set_op(std::string preamble, CompileUnit usual);
  std::vector<Product> build(const std::vector<Order>& orders,
                             std::optional<Clock::time_point> deadline);

 private:
  bool drafts_pay(const std::vector<Order>& orders);

  Compiler compiler_;
  std::string preamble_;
  CompileUnit usual_;
  std::optional<bool> compilers_agree_;
};

}  // namespace vectune
