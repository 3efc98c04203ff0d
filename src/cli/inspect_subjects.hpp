#pragma once

// Which kernels the flags of `inspect` ask for.

#include "src/cli/commands.hpp"
#include "src/report/inspection.hpp"

namespace vectune {

/// Of the job, the source or the built file. The same flags with other compiler flags give the same
/// kernels in the same order.
std::vector<Inspection> inspect_subjects(const CommonFlags& common, const InspectFlags& flags);

// Its two kinds of subject, each in a file of that name.

std::vector<Inspection> inspect_file(const std::string& path, const InspectFlags& flags);
std::vector<Inspection> inspect_job(const CommonFlags& common, const InspectFlags& flags);

// What both compile for.

/// With an architecture of 0 if none is asked for.
CodeTarget asked_target(const InspectFlags& flags);
/// 0 with no GPU.
int local_arch();
/// The first that is known of --arch, `tuned_on`, the compiler's, the local and the usual one.
CodeTarget choose_target(const InspectFlags& flags, int tuned_on, const CompilerFlags& compiler);

}  // namespace vectune
