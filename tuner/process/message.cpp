#include "tuner/process/message.hpp"

namespace vectune {

std::string pack(const nlohmann::json& fields) {
  std::string bytes;
  nlohmann::json::to_msgpack(fields, bytes);
  return bytes;
}

nlohmann::json unpack(const std::string& bytes) { return nlohmann::json::from_msgpack(bytes); }

}  // namespace vectune
