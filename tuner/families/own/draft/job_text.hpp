#pragma once

// Writes the guesses out as a job.

#include "tuner/families/job_draft.hpp"
#include "tuner/families/own/draft/sketch.hpp"

namespace vectune {

/// "scale<T>(const T* x, T* y, int n)"
std::string signature_text(const KernelDeclaration& kernel);

std::string job_text(const Sketch& sketch, const OwnKernel& own, const DraftRequest& request,
                     const KernelDeclaration& kernel);

}  // namespace vectune
