#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/device.h"

struct _cl_device_id;  // NOLINT(readability-identifier-naming)

namespace clgauge::opencl {

struct FoundDevice {
  _cl_device_id* id = nullptr;
  Device facts;
};

struct Inventory {
  std::vector<FoundDevice> devices;  // a device's index is its place here
  std::vector<std::string> notes;    // on each platform that gave no device
};

// A platform that fails does not hide the others.
Inventory FindDevices();

// The index of the device that `selector` means: an index, "gpu", "cpu", or part of a device's or a
// platform's name. If it is empty, the first GPU or else CPU, but never a simulator. Throws UsageError.
std::size_t ChooseDevice(const Inventory& inventory, std::string_view selector);

}  // namespace clgauge::opencl
