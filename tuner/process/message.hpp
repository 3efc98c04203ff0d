#pragma once

#include <nlohmann/json.hpp>
#include <variant>

namespace vectune {

/// MessagePack, which takes any bytes in a string and NaN in a number.
std::string pack(const nlohmann::json& fields);
nlohmann::json unpack(const std::string& bytes);

/// Messages are structs, whose fields NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE lists.
std::string encode(const auto& message) { return pack(message); }

template <class Message>
Message decode(const std::string& bytes) {
  return unpack(bytes).get<Message>();
}

}  // namespace vectune

/// A variant travels as its index, and its value unless that is empty.
template <class... Kinds>
struct nlohmann::adl_serializer<std::variant<Kinds...>> {
  static void to_json(json& pair, const std::variant<Kinds...>& message) {
    pair = json::array({message.index()});
    std::visit(
        [&]<class Kind>(const Kind& value) {
          if constexpr (!std::is_empty_v<Kind>) pair.push_back(value);
        },
        message);
  }

  static void from_json(const json& pair, std::variant<Kinds...>& message) {
    const auto read = [&]<class Kind>(Kind& value) {
      if constexpr (!std::is_empty_v<Kind>) pair.at(1).get_to(value);
    };
    std::size_t index = 0;
    ((pair.at(0) == index++ ? read(message.template emplace<Kinds>()) : void()), ...);
  }
};
