#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace vectune {

/// The machine code of one batch of kernels.
struct Module {
  std::string id;  ///< The fingerprint of `cubin`.
  std::string cubin;
};

using ModulePtr = std::shared_ptr<const Module>;

struct Cached {
  ModulePtr module;                  ///< Null if the key is unknown.
  std::vector<std::string> entries;  ///< Names in it that were stored with the key.
  std::vector<std::string> digests;
};

/// Compiled kernels by key, in memory and in a folder that processes share. The folder only saves
/// time: an entry that is missing, damaged or cannot be written costs a compile and nothing else.
class CubinCache {
 public:
  static constexpr std::uintmax_t max_bytes = std::uintmax_t{512} << 20;

  /// Empties the folder if its modules have outgrown `max_bytes`. With none, it keeps to memory.
  explicit CubinCache(std::filesystem::path folder);

  Cached find(const std::string& key);
  void add(const std::vector<std::string>& keys, std::string cubin,
           const std::vector<std::string>& entries, const std::vector<std::string>& digests = {});

 private:
  std::filesystem::path folder_;
  std::map<std::string, Cached> by_key_;
  std::map<std::string, ModulePtr> by_id_;
};

}  // namespace vectune
