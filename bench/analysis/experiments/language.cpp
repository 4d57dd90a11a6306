#include "analysis/experiments/language.h"

#include <variant>

namespace clgauge::analysis {

Device WithDefaultLanguage(Worker& worker) {
  constexpr const char* kProbe = R"(
#if __OPENCL_C_VERSION__ >= 300
kernel void is_300(void) {}
#elif __OPENCL_C_VERSION__ >= 200
kernel void is_200(void) {}
#else
kernel void is_120(void) {}
#endif
)";
  Device device = worker.device();
  if (device.interface_version < 200) return device;
  const ValueOrError<BuiltProgram> answer =
      worker.Build({.files = {"probe.cl"}, .texts = {{"probe.cl", kProbe}}});
  if (const auto* built = std::get_if<BuiltProgram>(&answer)) {
    if (built->kernels.contains("is_200")) device.default_language = 200;
    if (built->kernels.contains("is_300")) device.default_language = 300;
  }
  return device;
}

}  // namespace clgauge::analysis
