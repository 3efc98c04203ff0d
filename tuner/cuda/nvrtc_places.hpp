#pragma once

#include <string>
#include <vector>

namespace vectune {

/// Where an NVRTC may be, best first: files that exist, and bare names for the loader. Those of a
/// major version above `newest_major` come last.
std::vector<std::string> nvrtc_places(int newest_major);

}  // namespace vectune
