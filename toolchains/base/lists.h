// Helpers for searching and building lists.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace kitprobe {

template <typename List, typename Value>
bool has(const List& list, const Value& value) {
  return std::find(std::begin(list), std::end(list), value) != std::end(list);
}

// The first match, or null.
template <typename List, typename Predicate>
auto first_where(List& list, Predicate predicate) -> decltype(&*std::begin(list)) {
  const auto found = std::find_if(std::begin(list), std::end(list), predicate);
  return found == std::end(list) ? nullptr : &*found;
}

template <typename T>
void add_once(std::vector<T>& list, const T& value) {
  if (!has(list, value)) list.push_back(value);
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// The items for which `keep` returns true.
template <typename T, typename Predicate>
std::vector<T> filtered(std::vector<T> list, Predicate keep) {
  std::erase_if(list, std::not_fn(keep));
  return list;
}

// A new list of transform(item).
template <typename List, typename Transform>
auto map_to(const List& list, Transform transform) {
  std::vector<std::decay_t<std::invoke_result_t<Transform, decltype(*std::begin(list))>>> result;
  result.reserve(std::size(list));
  for (const auto& item : list) result.push_back(std::invoke(transform, item));
  return result;
}

}  // namespace kitprobe
