#include "support/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>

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

bool Write(const fs::path& file, const char* mode, std::string_view content) {
  const File stream(std::fopen(file.c_str(), mode));
  return stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
         std::fflush(stream.get()) == 0;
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
    if (!Write(path_, "wx", content)) Abandon();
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
  return fs::is_other(file, unreadable);
}

void ReplaceFile(const fs::path& file, std::string_view content) {
  if (!IsStream(file)) return Draft(file, content).Publish();
  if (!Write(file, "w", content)) Refuse("write", file, errno);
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
