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
  // A user's files and all that they include, by their paths from the description; empty for a family. A
  // folder that was given by an absolute path is called external1, external2... here.
  std::map<std::string, std::string> texts;
  std::map<std::string, std::filesystem::path> paths;  // where each of the texts was read
  std::vector<std::string> include_folders;            // those of -I, which the options do without
  // What each `#include MACRO` names, in the order of the joined text. Empty where it is never reached.
  std::vector<std::string> computed_includes;
  std::string epilogue;  // more source, after the files

  bool operator==(const Program&) const = default;
  CLGAUGE_SERIALIZABLE(options, files, texts, paths, include_folders, computed_includes, epilogue)
};

// Defines({{"TILE", 16}, {"ROWS", 4}}) is " -DTILE=16 -DROWS=4".
std::string Defines(const std::vector<std::pair<std::string, std::size_t>>& macros);

}  // namespace clgauge
