#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

// clgauge and the layer come from one build, so nothing that passes between them has a version.
namespace clgauge::layer {

// The environment through which clgauge instructs the layer. An empty variable asks for nothing.
inline constexpr const char* kLayersVariable = "OPENCL_LAYERS";
inline constexpr const char* kAllLayersVariable = "CLGAUGE_LAYERS";  // a copy, which no loader cuts short
inline constexpr const char* kLogFolderVariable = "CLGAUGE_PROFILE_LOGS";
inline constexpr const char* kOriginVariable = "CLGAUGE_PROFILE_ORIGIN";  // when the run began
inline constexpr const char* kTraceVariable = "CLGAUGE_PROFILE_TRACE";
inline constexpr const char* kCompareVariable = "CLGAUGE_PROFILE_COMPARE";  // the data of transfers
inline constexpr const char* kStopVariable = "CLGAUGE_PROFILE_STOP";        // the run may be cut short
inline constexpr const char* kCaptureFolderVariable = "CLGAUGE_PROFILE_CAPTURE";
inline constexpr const char* kOnlyVariable = "CLGAUGE_PROFILE_ONLY";  // kernels to capture, with commas
inline constexpr const char* kUseFolderVariable = "CLGAUGE_USE";

using Nanoseconds = std::int64_t;

// On a clock that all processes share.
inline Nanoseconds Now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

// A truth value in a mapped file. Unlike a bool, it may be read whatever byte a damaged file has there.
using Flag = std::uint8_t;

// Text in a fixed space. What does not fit is cut off.
template <std::size_t kSize>
struct FixedText {
  std::array<char, kSize> characters{};

  FixedText() = default;
  explicit FixedText(std::string_view text) { text.copy(characters.data(), kSize); }

  std::string_view view() const {
    const std::string_view all(characters.data(), kSize);
    return all.substr(0, all.find('\0'));
  }
};

}  // namespace clgauge::layer
