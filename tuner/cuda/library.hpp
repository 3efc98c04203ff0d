#pragma once

#include <string>
#include <vector>

namespace vectune {

/// A shared library opened at run time. It outlives this object: NVIDIA's libraries keep threads.
class Library {
 public:
  /// Opens the first of `names` that loads.
  explicit Library(const std::vector<std::string>& names);

  /// Only for a library that has done no work.
  void close();

  bool is_open() const { return handle_ != nullptr; }
  /// The loader's words on why the first name failed.
  const std::string& failure() const { return failure_; }

  /// Null if the library has no such symbol.
  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

  /// The folder of the file that holds `symbol`.
  std::string folder_of(const char* symbol) const;

 private:
  void* address_of(const char* symbol) const;

  void* handle_ = nullptr;
  std::string failure_;
};

}  // namespace vectune
