// The input is read as a .npy file, for an array of each dtype.

#include "tests/fuzz/support.hpp"
#include "tuner/op/npy.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  Npy npy;
  if (!accepts([&] { npy = parse_npy(input); })) return;
  require_that(input.ends_with(npy.data), "the data ends the file");
  for (std::size_t i = 0; i < dtype_table.size(); ++i) {
    const auto dtype = static_cast<Dtype>(i);
    std::string elements;
    if (is_fp8(dtype) || !accepts([&] { elements = elements_as(npy, dtype); })) continue;
    require_that(elements.size() == npy.elements * element_bytes(dtype), "no element is lost");
    if (!is_integer(npy.dtype)) continue;
    require_that(elements_as({dtype, false, npy.elements, elements}, npy.dtype) ==
                     elements_as(npy, npy.dtype),
                 "integers convert back", name_of(dtype));
  }
}

}  // namespace vectune
