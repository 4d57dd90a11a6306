#include "tests/common/program.h"

namespace clgauge::test {

std::filesystem::path ProgramPath() { return CLGAUGE_PROGRAM; }

std::filesystem::path SourcePath() { return CLGAUGE_SOURCE; }

Completed Clgauge(const std::vector<std::string>& arguments, const Environment& environment,
                  const std::filesystem::path& directory) {
  Command command{.words = {ProgramPath()}, .directory = directory, .environment = environment};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return RunCommand(command);
}

}  // namespace clgauge::test
