#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <CL/cl_icd.h>

// The layer's way down: to the next layer, or to the drivers.
namespace clgauge::profile::layer {

using Dispatch = cl_icd_dispatch;

// Set once, before any hook runs.
inline Dispatch driver{};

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

// Each of these puts one file's hooks into the table that the loader gets.
void HookQueues(Dispatch& table);
void HookPrograms(Dispatch& table);
void HookBuffers(Dispatch& table);
void HookCommands(Dispatch& table);
void HookCapture(Dispatch& table);  // comes last, since it wraps the hooks of launches

}  // namespace clgauge::profile::layer
