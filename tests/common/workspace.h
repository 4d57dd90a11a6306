#pragma once

#include <string>
#include <vector>

#include "support/files.h"
#include "tests/common/program.h"

namespace clgauge::test {

// A user's folder, with a space in its name, in which clgauge runs.
class Workspace {
 public:
  Workspace() { std::filesystem::create_directory(folder_); }

  void Write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    ReplaceFile(folder_ / name, content);
  }
  std::string Read(const std::string& name) const { return ReadFile(folder_ / name); }

  Completed Run(const std::vector<std::string>& arguments) const {
    return Clgauge(arguments, {{"CLGAUGE_NO_CEILINGS", "1"}}, folder_);
  }

 private:
  ScratchDirectory scratch_;
  std::filesystem::path folder_ = scratch_.path() / "my kernels";
};

}  // namespace clgauge::test
