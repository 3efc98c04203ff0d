#include <span>

#include "db/open.hpp"
#include "db/store.hpp"
#include "tuner/core/embedded.hpp"

namespace vectune {

std::span<const EmbeddedFile> shipped_image();

Store Store::shipped() { return Store(open_image(shipped_image().front().bytes)); }

}  // namespace vectune
