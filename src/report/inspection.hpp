#pragma once

#include "src/report/json.hpp"
#include "tuner/inspect/kernel_code.hpp"

namespace vectune {

/// A kernel, and how it is launched.
struct Inspection {
  KernelCode code;
  std::string subject;  ///< The config that it is a kernel of, in words. Empty for a file's.
  Json subject_json = Json::object();
  int block = 0;
  bool block_is_assumed = false;
  int dynamic_shared_bytes = 0;
};

std::string inspection_text(const Inspection& kernel);
Json inspection_json(const Inspection& kernel);

/// How a kernel changes under other flags, a line for each way. None if its code is the same.
std::vector<std::string> differences(const Inspection& before, const Inspection& after);

}  // namespace vectune
