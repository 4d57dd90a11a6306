#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Nothing here raises a signal, whether the disk is full or the process has a limit on the size of files.
// New files are private. A path that ends in XXXXXX gets a name of its own.
namespace clgauge::layer {

// Nothing unless it is a regular file that can be read.
std::optional<std::string> ReadWhole(const std::string& path);

// Leaves no file if it fails.
bool WriteNewFile(std::string path, std::string_view contents);

// A new file of zeros, mapped for good. Without room, this leaves an empty file and gives plain memory.
void* MapNewFile(std::string path, std::size_t bytes);

}  // namespace clgauge::layer
