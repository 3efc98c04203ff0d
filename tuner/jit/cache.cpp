#include "tuner/jit/cache.hpp"

#include <utility>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

namespace fs = std::filesystem;

// modules/ID holds a cubin, and kernels/KEY holds the ID of the module with that kernel in it.

CubinCache::CubinCache(fs::path folder) : folder_(std::move(folder)) {
  std::error_code ignored;
  std::uintmax_t total = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_ / "modules", ignored)) {
    const std::uintmax_t size = file.file_size(ignored);
    if (!ignored) total += size;
  }
  for (const char* part : {"kernels", "modules"}) {
    if (total > max_bytes) fs::remove_all(folder_ / part, ignored);
    fs::create_directories(folder_ / part, ignored);
  }
}

ModulePtr CubinCache::find(const std::string& key) {
  if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
  try {
    const std::string id = read_file(folder_ / "kernels" / key, 64);
    if (!by_id_.contains(id)) {
      std::string cubin = read_file(folder_ / "modules" / id, max_bytes);
      if (fingerprint(cubin) != id) return nullptr;
      by_id_[id] = std::make_shared<Module>(Module{id, std::move(cubin)});
    }
    return by_key_[key] = by_id_[id];
  } catch (const Error&) {
    return nullptr;
  }
}

ModulePtr CubinCache::add(const std::vector<std::string>& keys, std::string cubin) {
  const std::string id = fingerprint(cubin);
  ModulePtr module = by_id_[id] = std::make_shared<Module>(Module{id, std::move(cubin)});
  for (const std::string& key : keys) by_key_[key] = module;
  try {
    write_file(folder_ / "modules" / id, module->cubin);
    for (const std::string& key : keys) write_file(folder_ / "kernels" / key, id);
  } catch (const Error&) {
    // This process still has the module, and the next one compiles it again.
  }
  return module;
}

}  // namespace vectune
