#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "execute/attempt.h"
#include "execute/prepared_case.h"
#include "families/families.h"
#include "model/selection.h"

namespace clgauge::families {

// Tuned kernels have paths that only other devices, or large and awkward problems, take. These tests reach
// them at small sizes: they describe a row for a made-up device, and run it on the real one.
class OtherDevices : public testing::Test {
 protected:
  Device CpuWithoutCache() const {
    Device device = context_.device();
    device.type = DeviceType::kCpu;
    device.cache_bytes = 0;
    return device;
  }

  Device Gpu(std::size_t local_memory_bytes = 32 << 10, std::size_t max_group_size = 256) const {
    Device device = context_.device();
    device.type = DeviceType::kGpu;
    device.shares_host_memory = false;
    device.extensions.clear();
    device.nvidia_compute_capability = 0;
    device.compute_units = 2;
    device.local_memory_bytes = local_memory_bytes;
    device.max_group_size = max_group_size;
    return device;
  }

  Device Nvidia(std::size_t compute_units) const {
    Device device = Gpu(48 << 10, 1024);
    device.nvidia_compute_capability = 90;
    device.compute_units = compute_units;
    return device;
  }

  static Case Describe(std::string_view family_name, std::string_view variant, const Point& at,
                       const Device& device) {
    const Family& family = *std::ranges::find(All(), family_name, &Family::name);
    return PlannedRow(family, *std::ranges::find(family.variants, variant, &Variant::name), at)
        .Describe(device);
  }

  // Empty when the result is right.
  std::string FaultOf(const Case& described) {
    const std::optional<RowError> error = Attempt([&] {
      Instance instance(described.problem);
      PreparedCase prepared(context_, described, instance);
      prepared.Run();
      EXPECT_TRUE(prepared.Verify().is_checked);
    });
    return error ? error->message + " with" + described.method.program.options : "";
  }

 private:
  static std::string Selector() {
    const char* selector = std::getenv("CLGAUGE_DEVICE");
    return selector == nullptr ? "" : selector;
  }

  DeviceContext context_{Selector()};
};

}  // namespace clgauge::families
