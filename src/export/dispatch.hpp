#pragma once

#include <cstdint>
#include <limits>

#include "src/job/kernels.hpp"
#include "src/job/selection.hpp"

namespace vectune {

/// One exported function: which config runs at which N, and why.
struct Dispatch {
  struct Range {
    Config config;
    std::uint64_t last_n = std::numeric_limits<std::uint64_t>::max();
  };

  Workload workload;
  std::string name;
  std::vector<Range> ranges;            ///< Ascending. Neighbours differ.
  std::vector<std::string> provenance;  ///< Lines that say where the configs came from.
};

Dispatch dispatch_by_size(const Kernels& kernels, const std::vector<Choice>& choices);
Dispatch dispatch_given(const Workload& workload, const Config& config);

/// Throws bad input unless `name` can name a function in C++.
void require_function_name(std::string_view name);

/// The lines as comments. No text can end a comment early or carry it over a line's end.
std::string comment(const std::vector<std::string>& lines, const std::string& marker = "//");

}  // namespace vectune
