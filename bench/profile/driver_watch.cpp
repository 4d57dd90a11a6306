#include "profile/driver_watch.h"

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include <sys/inotify.h>
#include <unistd.h>

namespace clgauge::profile {
namespace {

const char* VendorsFolder() {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
}

}  // namespace

DriverWatch::DriverWatch()
    : notifications_(inotify_init1(IN_CLOEXEC)),
      watch_(inotify_add_watch(notifications_, VendorsFolder(), IN_OPEN)) {
  if (watch_ >= 0) thread_ = std::thread(&DriverWatch::Watch, this);
}

DriverWatch::~DriverWatch() {
  Stop();
  close(notifications_);
}

const std::vector<layer::Nanoseconds>& DriverWatch::Stop() {
  if (thread_.joinable()) {
    inotify_rm_watch(notifications_, watch_);  // sends IN_IGNORED
    thread_.join();
  }
  return moments_;
}

void DriverWatch::Watch() {
  std::array<char, 16 * (sizeof(inotify_event) + NAME_MAX + 1)> events;
  for (ssize_t size = 0; (size = read(notifications_, events.data(), events.size())) > 0;) {
    inotify_event event{};
    for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof event + event.len) {
      std::memcpy(&event, &events[at], sizeof event);
      if ((event.mask & IN_IGNORED) != 0) return;
      if (event.len == 0) moments_.push_back(layer::Now());  // with a name, it is a file in the folder
    }
  }
}

}  // namespace clgauge::profile
