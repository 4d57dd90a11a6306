// What the ICD loader calls: the extension cl_loader_layers.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

#include <CL/cl_layer.h>
#include <dlfcn.h>

#include "layer/driver.h"
#include "layer/settings.h"

namespace clgauge::layer {
namespace {

constexpr cl_uint kEntries = sizeof(Dispatch) / sizeof(void*);

Dispatch hooks{};  // the loader fills the empty entries

// A process may have several loaders, and may close one. All go down through the first, which must stay.
void KeepLoaded(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) != 0) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

// ocl-icd cuts the list of layers up in place, which would leave child processes the first alone. It goes on
// reading the old text.
void RestoreListOfLayers() {
  const std::string all = Settings::Variable(kAllLayersVariable);
  if (all.starts_with(Settings::Variable(kLayersVariable) + ':')) setenv(kLayersVariable, all.c_str(), 1);
}

void Initialise(cl_uint entries, const Dispatch* next) {
  RestoreListOfLayers();
  if (Asked().log_folder.empty() && Asked().use_folder.empty()) return;
  std::memcpy(&driver, next, entries * sizeof(void*));
  KeepLoaded(reinterpret_cast<const void*>(driver.clGetPlatformIDs));
  hooks = driver;
  HookObjects(hooks);
  if (!Asked().use_folder.empty()) HookSubstitution(hooks);
  if (Asked().log_folder.empty()) return;
  HookProfiling(hooks);
  if (!Asked().capture_folder.empty()) HookCapture(hooks);
}

}  // namespace
}  // namespace clgauge::layer

// NOLINTBEGIN(readability-identifier-naming): the loader looks these names up
extern "C" {

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr && param_value_size < sizeof kVersion) return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &kVersion, sizeof kVersion);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof kVersion;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  namespace layer = clgauge::layer;
  static std::once_flag initialised;
  *num_entries_ret = std::min(num_entries, layer::kEntries);
  *layer_dispatch_ret = &layer::hooks;
  std::call_once(initialised, layer::Initialise, *num_entries_ret, target_dispatch);
  return CL_SUCCESS;
}

// Khronos's newer loaders insist on these two.
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                 cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret,
                                 const void* /*properties*/) {
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

cl_int clDeinitLayer() { return CL_SUCCESS; }
}
// NOLINTEND(readability-identifier-naming)
