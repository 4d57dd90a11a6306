#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <CL/cl_icd.h>

// The layer's way down: to the next layer, or to the drivers.
namespace clgauge::layer {

using Dispatch = cl_icd_dispatch;
using Bytes = std::span<const std::byte>;

// A call passes the stages that were asked for: capture, profiling, substitution, and last the record of
// objects. Each stage hands it on through the table below it, and makes its own calls to `driver`. All are
// set once, before any hook runs.
inline Dispatch below_capture{};
inline Dispatch below_profiling{};
inline Dispatch below_substitution{};
inline Dispatch driver{};

// Each of these puts a stage's hooks on top of those in the table.
void HookObjects(Dispatch& table);
void HookSubstitution(Dispatch& table);
void HookProfiling(Dispatch& table);
void HookCapture(Dispatch& table);

// Info<cl_uint>(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS). Zero if the driver refuses.
template <typename T>
T Info(auto query, auto... question) {
  T answer{};
  query(question..., sizeof answer, &answer, nullptr);  // NOLINT(bugprone-sizeof-expression): may be a handle
  return answer;
}

template <typename T>
std::vector<T> InfoList(auto query, auto... question) {
  std::size_t bytes = 0;
  query(question..., 0, nullptr, &bytes);
  std::vector<T> answer(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (bytes > 0) query(question..., bytes, answer.data(), nullptr);
  return answer;
}

std::string InfoText(auto query, auto... question) {
  std::vector<char> text = InfoList<char>(query, question...);
  text.push_back('\0');
  return text.data();
}

// A list that the driver has not checked yet.
template <typename T>
std::span<const T> ListOf(const T* first, std::size_t count) {
  return {first, first == nullptr ? 0 : count};
}

// A reference of the layer's own, as in Owned<cl_mem, &Dispatch::clReleaseMemObject>.
template <auto kRelease>
struct Releaser {
  void operator()(auto handle) const { (driver.*kRelease)(handle); }
};
template <typename Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using OwnedEvent = Owned<cl_event, &Dispatch::clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &Dispatch::clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, &Dispatch::clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, &Dispatch::clReleaseProgram>;

}  // namespace clgauge::layer
