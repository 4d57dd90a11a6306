#include "description/host_step.h"

#include <cerrno>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/errors.h"

namespace clgauge {
namespace {

// From memory, since a temporary folder may forbid running code. The file stays open, so that its name is
// never that of another library.
void* Load(const std::string& binary) {
  static std::map<std::string, void*> loaded;
  if (loaded.contains(binary)) return loaded.at(binary);
  const int file = memfd_create("host variant", MFD_CLOEXEC);
  if (file < 0 || write(file, binary.data(), binary.size()) != static_cast<ssize_t>(binary.size())) {
    throw Error("cannot load the host variant: {}", std::strerror(errno));
  }
  void* library = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error("cannot load the host variant: {}", dlerror());
  return loaded[binary] = library;
}

}  // namespace

OnHost HostStepOf(const HostCall& call, const HostLibrary& library) {
  const auto function =
      reinterpret_cast<void (*)(void**)>(dlsym(Load(library.binary), call.function.c_str()));
  if (function == nullptr) throw Error("the host variant has no function {}", call.function);
  const auto run = [function, arguments = call.arguments,
                    addresses = std::vector<void*>(call.arguments.size())](const Arrays& buffers) mutable {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (const auto* buffer = std::get_if<std::string>(&arguments[i]))
        addresses[i] = buffers.At(*buffer).bytes().data();
      if (auto* scalar = std::get_if<Scalar>(&arguments[i])) addresses[i] = scalar->bytes.data();
    }
    function(addresses.data());
  };
  return {.run = run, .timed = call.timed};
}

}  // namespace clgauge
