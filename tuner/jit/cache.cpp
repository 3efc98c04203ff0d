#include "tuner/jit/cache.hpp"

#include <span>
#include <utility>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

namespace fs = std::filesystem;

// modules/ID holds a cubin, and kernels/KEY holds the ID of the module with that kernel in it,
// then a line for each entry, and one for each digest, after a "#".

CubinCache::CubinCache(fs::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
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

Cached CubinCache::find(const std::string& key) {
  if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
  if (folder_.empty()) return {};
  try {
    const std::vector<std::string> lines =
        split(read_file(folder_ / "kernels" / key, 1 << 20), '\n');
    const std::string& id = lines.front();
    if (!by_id_.contains(id)) {
      std::string cubin = read_file(folder_ / "modules" / id, max_bytes);
      if (fingerprint(cubin) != id) return {};
      by_id_[id] = std::make_shared<Module>(Module{id, std::move(cubin)});
    }
    Cached found{by_id_[id]};
    for (const std::string& line : std::span(lines).subspan(1)) {
      const bool is_digest = line.starts_with('#');
      if (!is_digest && found.module->cubin.find(line + '\0') == std::string::npos) return {};
      (is_digest ? found.digests : found.entries).push_back(line.substr(is_digest ? 1 : 0));
    }
    return by_key_[key] = found;
  } catch (const Error&) {
    return {};
  }
}

void CubinCache::add(const std::vector<std::string>& keys, std::string cubin,
                     const std::vector<std::string>& entries,
                     const std::vector<std::string>& digests) {
  const std::string id = fingerprint(cubin);
  const ModulePtr module = by_id_[id] = std::make_shared<Module>(Module{id, std::move(cubin)});
  for (const std::string& key : keys) by_key_[key] = {module, entries, digests};
  if (folder_.empty()) return;
  std::string lines = id;
  for (const std::string& entry : entries) lines += '\n' + entry;
  for (const std::string& digest : digests) lines += "\n#" + digest;
  try {
    write_file(folder_ / "modules" / id, module->cubin);
    for (const std::string& key : keys) write_file(folder_ / "kernels" / key, lines);
  } catch (const Error&) {
    // This process still has the module, and the next one compiles it again.
  }
}

}  // namespace vectune
