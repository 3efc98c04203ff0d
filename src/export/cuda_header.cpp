#include "src/export/cuda_header.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "src/export/dispatch_code.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

struct CudaType {
  const char* name;
  const char* header;
};

CudaType cuda_type(Dtype dtype) {
  constexpr std::array<CudaType, 5> types = {{{"__half", "cuda_fp16.h"},
                                              {"__nv_bfloat16", "cuda_bf16.h"},
                                              {"float", "cuda_runtime.h"},
                                              {"double", "cuda_runtime.h"},
                                              {"int", "cuda_runtime.h"}}};
  return types[static_cast<int>(dtype)];
}

std::string public_function(const Dispatch& dispatch, const std::string& detail) {
  return fmt::format(R"([[maybe_unused]] static inline cudaError_t {0}(
    const {1}* a, const {1}* b, {1}* c, size_t n, cudaStream_t stream = nullptr) {{
  using Op = {2}::{3};
  const {2}::Arrays<Op> arrays{{
      reinterpret_cast<const Op::Element*>(a), reinterpret_cast<const Op::Element*>(b),
      reinterpret_cast<Op::Element*>(c), n}};
  return {2}::dispatch(arrays, stream);
}}

)",
                     dispatch.name, cuda_type(dispatch.workload.dtype).name, detail,
                     op_struct(dispatch.workload));
}

std::string introduction(const std::vector<Dispatch>& dispatches) {
  std::string text = fmt::format(
      R"(// c[i] = a[i] + b[i] for i < n, on the current device. Written by vectune {}.
//
// Needs C++17 and CUDA 12 or later. Correct on any GPU from sm_75 and under any compiler flags;
// for the speeds below, build for the GPU that they name. `c` may be `a` or `b`, and the arrays
// may start at any element. Any other overlap with `c` returns cudaErrorInvalidValue.
)",
      VECTUNE_VERSION);
  for (const Dispatch& dispatch : dispatches) {
    text += comment(
        {"",
         fmt::format("cudaError_t vectune::{0}(const {1}* a, const {1}* b, {1}* c, size_t n,",
                     dispatch.name, cuda_type(dispatch.workload.dtype).name),
         fmt::format("{:{}}cudaStream_t stream = nullptr);", "", 22 + dispatch.name.size()), ""});
    text += comment(dispatch.provenance);
  }
  return text;
}

}  // namespace

std::string cuda_header(const Templates& templates, const std::vector<Dispatch>& dispatches) {
  std::set<std::string> includes = {"cuda_runtime.h"};
  std::string dispatchers;
  std::string names;
  for (const Dispatch& dispatch : dispatches) {
    includes.insert(cuda_type(dispatch.workload.dtype).header);
    dispatchers += dispatch_code(dispatch, Queue::given_stream);
    names += dispatch.name + ' ';
  }
  const std::string code =
      templates.amalgamate(template_files_of(dispatches, Queue::given_stream)) + dispatchers;

  // Named by content, so that two different exports share no symbol.
  const std::string id = fingerprint(names + code).substr(0, 8);
  const std::string detail = "detail_" + id;
  std::string functions;
  for (const Dispatch& dispatch : dispatches) functions += public_function(dispatch, detail);

  return fmt::format(R"({0}
#ifndef VECTUNE_EXPORT_{1}
#define VECTUNE_EXPORT_{1}

#include <{2}>

#include <atomic>

namespace vectune {{
namespace {3} {{

{4}}}  // namespace {3}

{5}}}  // namespace vectune

#endif
)",
                     introduction(dispatches), id, fmt::join(includes, ">\n#include <"), detail,
                     code, functions);
}

}  // namespace vectune
