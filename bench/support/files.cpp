#include "support/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <random>

#include <fcntl.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/interrupt.h"
#include "support/units.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void Refuse(std::string_view verb, const fs::path& file, int error) {
  throw UsageError("cannot {} {}: {}", verb, file.string(), std::strerror(error));
}

bool Write(const File& stream, std::string_view content) {
  return stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
         std::fflush(stream.get()) == 0;
}

// The descriptor through which the shell lets this process write to the file, if the file is named by way of
// it or is being added to.
std::optional<int> InheritedDescriptor(const fs::path& file) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", absent)) {
    const int descriptor = std::stoi(entry.path().filename());
    const int flags = fcntl(descriptor, F_GETFL);
    const bool is_meant = (flags & O_APPEND) != 0 || fs::is_symlink(file, absent);
    if (is_meant && (flags & O_ACCMODE) != O_RDONLY && fs::equivalent(entry, file, absent)) return descriptor;
  }
  return std::nullopt;
}

// New content beside its destination, since a rename is atomic only within one file system.
class Draft {
 public:
  Draft(const fs::path& file, std::string_view content) : name_(file) {
    std::error_code error;
    destination_ = fs::weakly_canonical(file, error);
    if (error) Refuse("write", file, error.value());
    if (fs::is_directory(destination_)) Refuse("write", file, EISDIR);
    if (fs::exists(destination_) && access(destination_.c_str(), W_OK) != 0) Refuse("write", file, errno);
    path_ = destination_.parent_path() / fmt::format(".clgauge-{:x}.tmp", std::random_device()());
    if (!Write(File(std::fopen(path_.c_str(), "wx")), content)) Abandon();
  }
  ~Draft() { unlink(path_.c_str()); }

  void Publish() {
    std::error_code absent;
    if (const auto old = fs::status(destination_, absent); !absent) fs::permissions(path_, old.permissions());
    if (std::rename(path_.c_str(), destination_.c_str()) != 0) Abandon();
  }

 private:
  [[noreturn]] void Abandon() {
    const int error = errno;
    unlink(path_.c_str());
    Refuse("write", name_, error);
  }

  fs::path name_;
  fs::path destination_;
  fs::path path_;
};

}  // namespace

std::string ReadFile(const fs::path& file, std::size_t most_bytes) {
  const File stream(std::fopen(file.c_str(), "rb"));
  if (!stream) Refuse("read", file, errno);
  const auto require_within_limit = [&](std::size_t size) {
    if (size <= most_bytes) return;
    throw UsageError("{} is larger than the limit of {}", file.string(),
                     FormatBytes(static_cast<double>(most_bytes)));
  };
  std::string content;
  if (fs::is_regular_file(file)) {
    require_within_limit(fs::file_size(file));
    content.reserve(fs::file_size(file));
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get())) {
    require_within_limit(content.size() + size);
    content.append(block.data(), size);
  }
  if (std::ferror(stream.get()) != 0) Refuse("read", file, errno);
  return content;
}

bool IsStream(const fs::path& file) {
  std::error_code unreadable;
  return fs::is_other(file, unreadable) || InheritedDescriptor(file);
}

void ReplaceFile(const fs::path& file, std::string_view content) {
  if (!IsStream(file)) return Draft(file, content).Publish();
  const std::optional<int> inherited = InheritedDescriptor(file);
  const File stream(inherited ? fdopen(dup(*inherited), "w") : std::fopen(file.c_str(), "w"));
  if (!Write(stream, content)) Refuse("write", file, errno);
}

void ReplaceEnd(const fs::path& file, std::size_t dropped_bytes, std::string_view content) {
  const File stream(std::fopen(file.c_str(), "r+"));
  if (!stream) Refuse("write", file, errno);
  const int descriptor = fileno(stream.get());
  const off_t size = lseek(descriptor, 0, SEEK_END);
  const off_t start = size - static_cast<off_t>(dropped_bytes);
  std::string dropped(dropped_bytes, ' ');
  if (pread(descriptor, dropped.data(), dropped.size(), start) != std::ssize(dropped))
    Refuse("write", file, EIO);
  errno = ENOSPC;  // a short write sets none
  if (pwrite(descriptor, content.data(), content.size(), start) == std::ssize(content)) return;
  const int error = errno;
  const bool is_restored =
      ftruncate(descriptor, size) == 0 && pwrite(descriptor, dropped.data(), dropped.size(), start) >= 0;
  Refuse(is_restored ? "write" : "restore", file, error);
}

void RequireDistinct(const fs::path& output, const std::vector<fs::path>& inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(output, absent)) return;
  for (const fs::path& input : inputs) {
    if (!fs::equivalent(output, input, absent)) continue;
    throw UsageError("{} is read by this command, so it cannot take the output; name another file",
                     output.string());
  }
}

void RequireWritable(const fs::path& file) {
  constexpr std::size_t kTrialBytes = 1 << 16;  // enough to notice a full disk
  if (!IsStream(file)) const Draft trial(file, std::string(kTrialBytes, ' '));
}

ScratchDirectory::ScratchDirectory() {
  DeferInterrupts();
  std::string name = fs::absolute(fs::temp_directory_path() / "clgauge-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) Refuse("create", name, errno);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code left_behind;
  fs::remove_all(path_, left_behind);
}

}  // namespace clgauge
