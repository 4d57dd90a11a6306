#include <gmock/gmock.h>

#include "support/files.h"
#include "tests/common/program.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;

// A copy of the scripts, on a system where apt and CMake only note that they were called.
class Scripts : public testing::Test {
 protected:
  Scripts() {
    fs::copy(SourcePath() / "scripts", root_.path() / "scripts");
    Stand("bin/apt-get", "echo \"$@\" >>apt.log");
    Stand("bin/sudo", "\"$@\"");
    Stand("bin/cmake", "");
    Stand("bin/dpkg-query", "exit 1");
  }

  void Stand(const std::string& name, const std::string& commands) const {
    const fs::path file = root_.path() / name;
    fs::create_directories(file.parent_path());
    ReplaceFile(file, "#!/bin/sh\n" + commands + '\n');
    fs::permissions(file, fs::perms::owner_all);
  }

  // What apt is asked for.
  std::string RunOn(const std::string& release, int status) const {
    ReplaceFile(root_.path() / "os-release", release);
    ReplaceFile(root_.path() / "apt.log", "");
    const Completed done = RunCommand(
        {.words = {"sh", "-c",
                   "PATH=$PWD/bin:$PATH OS_RELEASE=$PWD/os-release OCL_ICD_VENDORS= scripts/run.sh"},
         .directory = root_.path()});
    EXPECT_EQ(done.exit.status, status) << done.err;
    return ReadFile(root_.path() / "apt.log");
  }

  ScratchDirectory root_;
};

TEST_F(Scripts, InstallNothingOnASystemThatIsTooOld) {
  EXPECT_EQ(RunOn("ID=ubuntu\nVERSION_ID=22.04", 2), "");
  EXPECT_EQ(RunOn("ID=debian\nVERSION_ID=11", 2), "");
}

TEST_F(Scripts, InstallPoclOnlyWhereThereIsNoDevice) {
  Stand("build/clgauge", "[ \"$1\" != devices ]");
  EXPECT_THAT(RunOn("ID=debian\nVERSION_ID=12", 0), testing::HasSubstr("pocl-opencl-icd"));
  Stand("build/clgauge", "");
  EXPECT_THAT(RunOn("ID=debian", 0), testing::Not(testing::HasSubstr("pocl-opencl-icd")));
}

}  // namespace
}  // namespace clgauge::test
