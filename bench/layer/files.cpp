#include "layer/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clgauge::layer {
namespace {

// Going past it would raise SIGXFSZ.
bool IsWithinFileSizeLimit(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

int OpenNew(std::string& path) {
  return path.ends_with("XXXXXX")
             ? mkostemp(path.data(), O_CLOEXEC)
             : open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

// Repeats read() or write() until all the bytes have passed.
bool PassAll(auto pass, int file, auto* bytes, std::size_t count) {
  while (count > 0) {
    const ssize_t passed = pass(file, bytes, count);
    if (passed == 0 || (passed < 0 && errno != EINTR)) return false;
    bytes += std::max<ssize_t>(passed, 0);
    count -= static_cast<std::size_t>(std::max<ssize_t>(passed, 0));
  }
  return true;
}

}  // namespace

std::optional<std::string> ReadWhole(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string contents(static_cast<std::size_t>(facts.st_size), '\0');
  const bool is_read = PassAll(read, file, contents.data(), contents.size());
  close(file);
  return is_read ? std::optional(std::move(contents)) : std::nullopt;
}

bool WriteNewFile(std::string path, std::string_view contents) {
  const int file = IsWithinFileSizeLimit(contents.size()) ? OpenNew(path) : -1;
  if (file < 0) return false;
  const bool is_written = PassAll(write, file, contents.data(), contents.size());
  if (close(file) == 0 && is_written) return true;
  unlink(path.c_str());
  return false;
}

void* MapNewFile(std::string path, std::size_t bytes) {
  void* mapped = MAP_FAILED;
  if (const int file = OpenNew(path); file >= 0) {
    // The blocks are reserved first, because a write to a mapped hole on a full disk raises SIGBUS.
    if (IsWithinFileSizeLimit(bytes) && posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0)
      mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    [[maybe_unused]] const int failed = mapped == MAP_FAILED ? ftruncate(file, 0) : 0;
    close(file);
  }
  return mapped == MAP_FAILED ? std::memset(operator new(bytes), 0, bytes) : mapped;
}

}  // namespace clgauge::layer
