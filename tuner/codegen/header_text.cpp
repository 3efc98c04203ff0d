#include "tuner/codegen/header_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tuner/core/text.hpp"

namespace vectune {

std::vector<std::string> header_promises(std::string_view overlap) {
  return {"",
          fmt::format("Written by vectune {}. Runs on the current device, and needs C++17 and CUDA "
                      "12 or later.",
                      VECTUNE_VERSION),
          ("Correct on any GPU from sm_75 and under any compiler flags; for the speeds below, "
           "build for the"),
          "GPU that they name. The arrays may start at any element.",
          fmt::format("{} with an output returns cudaErrorInvalidValue.", overlap)};
}

std::string header_text(const std::string& introduction, std::set<std::string_view> includes,
                        const std::string& code,
                        const std::function<std::string(const std::string& detail)>& functions) {
  includes.insert("cuda_runtime.h");
  const std::string id = fingerprint(functions("") + code).substr(0, 8);
  const std::string detail = "detail_" + id;
  return fmt::format(R"({0}
#ifndef VECTUNE_EXPORT_{1}
#define VECTUNE_EXPORT_{1}

#include <{2}>

#include <algorithm>
#include <atomic>

namespace vectune {{
namespace {3} {{

{4}}}  // namespace {3}

{5}}}  // namespace vectune

#endif
)",
                     introduction, id, fmt::join(includes, ">\n#include <"), detail, code,
                     functions(detail));
}

}  // namespace vectune
