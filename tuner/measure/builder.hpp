#pragma once

#include "tuner/jit/bundler.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// Compiles the plans of one op and dtype.
///
/// nvcc is several times slower than NVRTC. So where the two make the same code of the default
/// config, a search may time NVRTC's code: a draft. Where they do not, a draft is from a bundle.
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
  /// For the tuner's own kernels. Throws if they do not compile. Meanwhile other cores build a
  /// user's default config.
  std::vector<ModulePtr> build_whole(const std::vector<std::string>& sources);

  /// `usual` is the unit of its default config.
  void set_op(std::string preamble, CompileUnit usual);
  std::vector<Product> build(const std::vector<Order>& orders,
                             std::optional<Clock::time_point> deadline);

 private:
  bool drafts_pay(const std::vector<Order>& orders) const;
  bool compilers_agree();
  /// What is not tried here has to be built alone.
  std::vector<Built> drafts_of(const std::vector<CompileUnit>& units,
                               std::optional<Clock::time_point> deadline);

  Compiler compiler_;
  Bundler bundler_;
  std::string preamble_;
  CompileUnit usual_;
  std::optional<bool> compilers_agree_;
};

}  // namespace vectune
