#pragma once

#include <filesystem>

#include "description/write/toml_tree.h"
#include "description/writer.h"

namespace clgauge {

// Puts a program's files below `root`, and its `source` and `options` into the table. If the program was
// resolved from an entry, those keep its {expressions}.
void AddProgram(const Program& program, const std::filesystem::path& root, TomlTree& table,
                DescriptionFolder& folder, const ProgramEntry* written = nullptr);

}  // namespace clgauge
