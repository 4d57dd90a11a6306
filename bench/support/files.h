#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Each function here throws UsageError, with the file's name and the cause.
namespace clgauge {

// Refuses a file of more than `most_bytes`, without reading it where its size is known. Reads pipes too.
std::string ReadFile(const std::filesystem::path& file, std::size_t most_bytes = std::size_t{1} << 30);

// Writes in one step: readers, and a crash, see the old content or the new. Writes through a symbolic
// link, and straight into a stream.
void ReplaceFile(const std::filesystem::path& file, std::string_view content);

// Puts `content` in place of the file's last `dropped_bytes`, in one write, at a cost that does not grow with
// the file. A failure leaves the file as it was.
void ReplaceEnd(const std::filesystem::path& file, std::size_t dropped_bytes, std::string_view content);

// Whether this can only be added to: a device, a pipe, or what the shell has opened for this process, as
// /dev/stdout is.
bool IsStream(const std::filesystem::path& file);

// Refuses an output that is one of the command's inputs, by whatever name or link.
void RequireDistinct(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

// Finds out, before the work is done, whether ReplaceFile() will fail. Changes no existing file.
void RequireWritable(const std::filesystem::path& file);

// A new private folder under the system's temporary one, removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace clgauge
