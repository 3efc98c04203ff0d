#include "tuner/cuda/library.hpp"

#include <dlfcn.h>

#include <filesystem>

namespace vectune {

Library::Library(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (is_open()) return;
    if (failure_.empty()) failure_ = dlerror();
  }
}

void Library::close() {
  if (is_open()) dlclose(handle_);
  handle_ = nullptr;
}

void* Library::address_of(const char* symbol) const {
  return is_open() ? dlsym(handle_, symbol) : nullptr;
}

std::string Library::folder_of(const char* symbol) const {
  Dl_info info{};
  if (dladdr(address_of(symbol), &info) == 0) return {};
  return std::filesystem::path(info.dli_fname).parent_path();
}

}  // namespace vectune
