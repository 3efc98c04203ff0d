#include "tuner/families/own/copies.hpp"

#include <fmt/format.h>

#include "tuner/families/own/macros.hpp"

namespace vectune {

std::size_t Copies::copy_for(const Config& config, Dtype dtype) {
  Copy copy{.settings = macros_of(call_, config, dtype), .dtype = dtype};
  copy.definitions = config_text(call_.source, copy.settings);
  const auto found = std::ranges::find_if(copies_, [&](const Copy& each) {
    return each.definitions == copy.definitions && each.dtype == dtype;
  });
  const std::size_t place = found - copies_.begin();
  if (found == copies_.end()) copies_.push_back(copy);
  add_once(copies_[place].configs, config);
  return place;
}

std::string Copies::kernel(std::size_t launch, const Config& config, Dtype dtype) {
  const std::size_t place = copy_for(config, dtype);
  Copy& copy = copies_[place];
  const std::size_t number =
      add_once(copy.kernels, kernel_name(call_.launches[launch], config, dtype)) + 1;
  copy.launches.resize(copy.kernels.size(), launch);
  return fmt::format("source{}::vectune_kernel{}()", place + 1, number);
}

std::string Copies::constant(const std::string& name, const Config& config, Dtype dtype) {
  const std::size_t place = copy_for(config, dtype);
  return fmt::format("source{}::vectune_constant{}", place + 1,
                     add_once(copies_[place].constants, name) + 1);
}

}  // namespace vectune
