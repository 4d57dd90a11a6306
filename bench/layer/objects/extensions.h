#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string_view>
#include <utility>

#include "layer/driver.h"

namespace clgauge::layer {

// Hooks a function that clGetExtensionFunctionAddress has given. Each platform has its own, so there is a
// stand-in for each of the first few. `kHook` takes the real function, and then its arguments.
template <auto kHook>
class ExtensionHook;

template <typename Result, typename... Arguments, Result (*kHook)(Result (*)(Arguments...), Arguments...)>
class ExtensionHook<kHook> {
 public:
  // Null if no stand-in is left.
  static void* For(void* real) { return For(real, std::make_index_sequence<kStandIns>()); }

 private:
  static constexpr std::size_t kStandIns = 8;

  template <std::size_t kIndex>
  static Result StandIn(Arguments... arguments) {
    return kHook(reinterpret_cast<Result (*)(Arguments...)>(reals[kIndex].load()), arguments...);
  }

  template <std::size_t... kIndices>
  static void* For(void* real, std::index_sequence<kIndices...> /*indices*/) {
    const std::array stand_ins{reinterpret_cast<void*>(&StandIn<kIndices>)...};
    for (std::size_t i = 0; i < kStandIns; ++i) {
      void* held = nullptr;
      if (reals[i].compare_exchange_strong(held, real) || held == real) return stand_ins[i];
    }
    return nullptr;
  }

  static inline std::array<std::atomic<void*>, kStandIns> reals{};
};

// Has `kReplace(name, function)` choose what the program gets for each function of an extension.
template <const Dispatch& kBelow, void* (*kReplace)(std::string_view name, void* function)>
void HookExtensions(Dispatch& table) {
  table.clGetExtensionFunctionAddress = [](const char* name) {
    void* function = kBelow.clGetExtensionFunctionAddress(name);
    return function == nullptr ? function : kReplace(name, function);
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    void* function = kBelow.clGetExtensionFunctionAddressForPlatform(platform, name);
    return function == nullptr ? function : kReplace(name, function);
  };
}

}  // namespace clgauge::layer
