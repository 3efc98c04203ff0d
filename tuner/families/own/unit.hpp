#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// The config's kernels, in the order of the launches.
std::vector<std::string> kernel_names(const OwnCall& call, const Config& config, Dtype dtype);

/// The call's file under these macros. The kernels' names may use the templates of unit.cpp.
CompileUnit file_unit(const OwnKernel& own, const OwnCall& call, const std::vector<Macro>& macros,
                      const std::vector<std::string>& kernels,
                      const std::vector<std::string>& variables);

/// What is compiled for a config. It does not compile if a kernel takes other types than the job
/// gives it, as a config may make it do.
CompileUnit own_unit(const OwnKernel& own, const OwnCall& call, const Config& config, Dtype dtype);

/// A kernel that only has a name, from which `answers_in` reads the types or numbers that a C++
/// type lists. That is a `vectune_list<...>`, `vectune_parameters(&KERNEL)` or
/// `vectune_alignments(&KERNEL)`.
std::string question(const std::string& expression);
std::vector<std::string> answers_in(const std::string& lowered_question);
/// A number is listed as an array of that length.
std::uint64_t length_of(const std::string& answer);

}  // namespace vectune
