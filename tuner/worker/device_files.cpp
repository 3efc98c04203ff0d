#include "tuner/worker/device_files.hpp"

namespace vectune {

void DeviceFiles::attach(CheckCase& timed) {
  const auto key_of = [](const ArrayFile& each) {
    return std::pair(each.file.fingerprint, each.dtype);
  };
  std::erase_if(loaded_,
                [&](const auto& entry) { return !contains(timed.files, entry.first, key_of); });
  for (const ArrayFile& each : timed.files) {
    Handle& memory = loaded_[key_of(each)];
    if (!memory) {
      const std::string bytes = load_data(each.file, each.dtype);
      memory = gpu_.allocate(bytes.size());
      gpu_.write(memory.get(), bytes.data(), bytes.size());
    }
    ProbeArray& array = timed.arrays.at(each.array);
    (each.is_expected ? array.expected : array.source) = memory.get();
  }
}

}  // namespace vectune
