#include "layer/objects/objects.h"

#include <string_view>

#include <CL/cl_ext.h>

#include "layer/objects/extensions.h"

namespace clgauge::layer {
namespace {

std::string Trimmed(const std::string& text) {
  constexpr const char* kSpaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpaces);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

cl_int SetPointerByExtension(cl_int (*real)(cl_kernel, cl_uint, const void*), cl_kernel kernel, cl_uint index,
                             const void* pointer) {
  ForgetArgument(kernel, index);
  return real(kernel, index, pointer);
}

void* WatchExtension(std::string_view name, void* function) {
  Objects& objects = PerProcess<Objects>::Get();
  if (name.starts_with("clEnqueue")) objects.has_unseen_commands = true;
  if (!name.starts_with("clSetKernel")) return function;
  const bool sets_pointer = name == "clSetKernelArgMemPointerINTEL" ||
                            name == "clSetKernelArgSVMPointerARM" || name == "clSetKernelArgDevicePointerEXT";
  void* stand_in = sets_pointer ? ExtensionHook<SetPointerByExtension>::For(function) : nullptr;
  if (stand_in == nullptr) objects.has_unseen_arguments = true;
  return stand_in == nullptr ? function : stand_in;
}

}  // namespace

DeviceNames NamesOf(cl_device_id device) {
  const auto text = [&](cl_device_info name) {
    return Trimmed(InfoText(driver.clGetDeviceInfo, device, name));
  };
  const auto platform = Info<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const bool has_board =
      text(CL_DEVICE_EXTENSIONS).find("cl_amd_device_attribute_query") != std::string::npos;
  return {.platform = Trimmed(InfoText(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
          .name = text(CL_DEVICE_NAME),
          .board = has_board ? text(CL_DEVICE_BOARD_NAME_AMD) : "",
          .driver = text(CL_DRIVER_VERSION)};
}

void HookObjects(Dispatch& table) {
  HookPrograms(table);
  HookKernels(table);
  HookMemory(table);
  HookCallbacks(table);
  HookExtensions<driver, WatchExtension>(table);
}

}  // namespace clgauge::layer
