#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clgauge {

// Zeroed host memory, aligned to a page, in huge pages where the system gives them. Copies share it.
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t bytes);  // throws std::bad_alloc
  HostArray(std::shared_ptr<std::byte> memory, std::size_t bytes) : data_(std::move(memory)), size_(bytes) {}

  // A part of this array, which keeps all of it alive.
  HostArray Slice(std::size_t offset, std::size_t bytes) const;

  std::span<std::byte> bytes() const { return {data_.get(), size_}; }

  template <typename T>
  std::span<T> As() const {
    return {reinterpret_cast<T*>(data_.get()), size_ / sizeof(T)};
  }

 private:
  std::shared_ptr<std::byte> data_;
  std::size_t size_ = 0;
};

// A case's buffers on the host, by name. Asking for one that is not there throws.
class Arrays {
 public:
  void Add(const std::string& name, HostArray array) { arrays_.insert_or_assign(name, std::move(array)); }
  bool Has(std::string_view name) const { return arrays_.contains(name); }
  const HostArray& At(std::string_view name) const;

  template <typename T>
  std::span<const T> In(std::string_view name) const {
    return At(name).As<const T>();
  }
  template <typename T>
  std::span<T> Out(std::string_view name) const {
    return At(name).As<T>();
  }

 private:
  std::map<std::string, HostArray, std::less<>> arrays_;
};

}  // namespace clgauge
