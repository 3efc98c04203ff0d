#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// The config's kernels, in the order of the launches.
std::vector<std::string> kernel_names(const OwnCall& call, const Config& config, Dtype dtype);

/// The call's file under these macros. The kernels' names may use the `type_templates`.
CompileUnit file_unit(const OwnKernel& own, const OwnCall& call, const std::vector<Macro>& macros,
                      const std::vector<std::string>& kernels,
                      const std::vector<std::string>& variables);

/// What is compiled for a config. It does not compile if a kernel takes other types than the job
/// gives it, as a config may make it do.
CompileUnit own_unit(const OwnKernel& own, const OwnCall& call, const Config& config, Dtype dtype);

}  // namespace vectune
