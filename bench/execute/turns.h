#pragma once

#include <filesystem>
#include <optional>

#include <boost/interprocess/sync/file_lock.hpp>

namespace clgauge {

// Keeps the runs of several processes apart, so that none is timed while another has the device. This is a
// recursive lock, which the system frees if its holder dies. Until it is shared it does nothing.
class Turns {
 public:
  void ShareThrough(const std::filesystem::path& file) { file_.emplace(file.c_str()); }

  // NOLINTBEGIN(readability-identifier-naming): for std::scoped_lock
  void lock() {
    if (depth_++ == 0 && file_) file_->lock();
  }
  void unlock() {
    if (--depth_ == 0 && file_) file_->unlock();
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::optional<boost::interprocess::file_lock> file_;
  int depth_ = 0;
};

}  // namespace clgauge
