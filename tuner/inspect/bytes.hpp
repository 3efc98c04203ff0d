#pragma once

// Reading a file that may be cut short or damaged.

#include <cstring>
#include <string_view>

#include "tuner/core/error.hpp"

namespace vectune {

inline Error damaged_code() { return bad_input("the device code is damaged: build it again"); }

inline std::string_view slice(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) throw damaged_code();
  return bytes.substr(at, size);
}

template <class Record>
Record record_at(std::string_view bytes, std::size_t at) {
  Record record;
  std::memcpy(&record, slice(bytes, at, sizeof record).data(), sizeof record);
  return record;
}

inline std::string text_at(std::string_view bytes, std::size_t at) {
  return std::string(slice(bytes, at, bytes.find('\0', at) - at));
}

}  // namespace vectune
