#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

namespace vectune {

/// The index of the first item whose `key` is `value`, or the list's size.
template <class List, class Value, class Key = std::identity>
std::size_t index_in(const List& list, const Value& value, Key key = {}) {
  return std::ranges::find(list, value, key) - list.begin();
}

template <class List, class Value, class Key = std::identity>
bool contains(const List& list, const Value& value, Key key = {}) {
  return index_in(list, value, key) != list.size();
}

/// Appends the item unless one with the same `key` is there already. Returns its index.
template <class Item, class Key = std::identity>
std::size_t add_once(std::vector<Item>& list, const Item& item, Key key = {}) {
  const std::size_t index = index_in(list, std::invoke(key, item), key);
  if (index == list.size()) list.push_back(item);
  return index;
}

template <class Item, class List = std::vector<Item>>
void append(std::vector<Item>& list, const List& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <class List, class Function>
auto mapped(const List& list, Function function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *list.begin()))>> results;
  results.reserve(list.size());
  for (const auto& item : list) results.push_back(std::invoke(function, item));
  return results;
}

template <class Item, class Predicate>
std::vector<Item> filtered(std::vector<Item> list, Predicate keeps) {
  std::erase_if(list, std::not_fn(keeps));
  return list;
}

}  // namespace vectune
