#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/serializable.h"

namespace clgauge {

// Programs are built once for each distinct source and options, so variants that share both save a build.
struct Program {
  std::string options;
  // Joined in order, with `#include "file"` expanded. By default the family's own file, NAME.cl.
  std::vector<std::string> files;
  // A user's files and all that they include, by their paths from the description. Empty for a family.
  std::map<std::string, std::string> texts;
  std::filesystem::path folder;
  std::vector<std::filesystem::path> include_folders;  // where else an #include is looked for
  std::string epilogue;                                // more source, after the files

  bool operator==(const Program&) const = default;
  CLGAUGE_SERIALIZABLE(options, files, texts, folder, include_folders, epilogue)
};

// Defines({{"TILE", 16}, {"ROWS", 4}}) is " -DTILE=16 -DROWS=4".
std::string Defines(const std::vector<std::pair<std::string, std::size_t>>& macros);

}  // namespace clgauge
