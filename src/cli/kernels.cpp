#include "src/cli/kernels.hpp"

#include "src/cli/console.hpp"
#include "tuner/core/text.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {

Kernels load_kernels(const CommonFlags& common) {
  return Kernels(common.templates ? Templates(*common.templates) : Templates());
}

void warn_of_unset_data(const Op& op) {
  if (!op.own || !has_unset_constant(op.own->source)) return;
  warn(one_line(op.own->file) +
       " has __constant__ data with no initializer. Its host code does not run here or in an "
       "export, so that data is zeros. Pass it as an argument, or initialize it");
}

}  // namespace vectune
