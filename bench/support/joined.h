#pragma once

#include <initializer_list>
#include <vector>

namespace clgauge {

// The elements of all of the lists, in order.
template <typename T>
std::vector<T> Joined(std::initializer_list<std::vector<T>> lists) {
  std::vector<T> all;
  for (const std::vector<T>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace clgauge
