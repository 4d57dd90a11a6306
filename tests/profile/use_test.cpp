#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "contract/text/file.h"
#include "opencl/discovery.h"
#include "tests/profile/profiled.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kAdd = R"(#include "bias.h"
kernel void add(global const float* in, global float* out, int step) {
  out[get_global_id(0)] = in[get_global_id(0)] + step + BIAS;
})";
constexpr const char* kBias = "#define BIAS 0\n";

// Its first tier is for a step of 7. The other takes two elements at once, and is told the original size.
constexpr const char* kTunedAdd = R"(
kernel void special(global const float* in, global float* out, int step) {
  out[get_global_id(0)] = in[get_global_id(0)] + 7 + 2 * MARK;
}
kernel void pairs(global const float* in, global float* out, int step, int size) {
  for (int i = get_global_id(0); i < size; i += size / 2) out[i] = in[i] + step + MARK;
})";

class Use : public testing::Test {
 protected:
  Use() {
    fs::create_directories(home_ / "tuned");
    ReplaceFile(home_ / "add.cl", kAdd);
    ReplaceFile(home_ / "bias.h", kBias);
    // The driver keeps its usual cache, which makes these tests quick.
    const char* user_cache = std::getenv("XDG_CACHE_HOME");
    const fs::path caches =
        user_cache != nullptr ? fs::path(user_cache) : fs::path(std::getenv("HOME")) / ".cache";
    if (std::getenv("POCL_CACHE_DIR") == nullptr) environment_["POCL_CACHE_DIR"] = caches / "pocl/kcache";
    Tune("1000");
  }

  void Tune(const std::string& mark, contract::Permission permission = contract::Permission::kNone) const {
    using contract::GlobalSize;
    using Kind = contract::Parameter::Kind;
    const Field real{{NumberType::Kind::kFloating, 4}};
    const Device device = opencl::FindDevices().devices.at(0).facts;
    const contract::Terms pairs{{contract::Divides{2, GlobalSize(0)}, contract::Disjoint{0, 1}},
                                {.global = {FloorDiv(GlobalSize(0), 2)},
                                 .arguments = {{.index = 3, .name = "size", .value = GlobalSize(0)}}},
                                permission};
    const contract::Contract contract{
        .kernel = "add",
        .identity = contract::IdentityOf(kAdd, {{"bias.h", kBias}}, "", device.name, device.board),
        .parameters = {{"in", Kind::kBuffer, 4, {real}},
                       {"out", Kind::kBuffer, 4, {real}, true},
                       {"step", Kind::kValue, 4, {{{NumberType::Kind::kSigned, 4}}}}},
        .tiers = {{"special", {{contract::Equals{contract::SignedArgument(2), 7}}, {}, permission}},
                  {"pairs", pairs}},
        .source = fmt::format("#define MARK ({})\n{}", mark, kTunedAdd)};
    for (const auto& [name, text] : contract::StoredFiles({contract}))
      ReplaceFile(home_ / "tuned" / name, text);
  }

  Completed Run(const std::string& scenario, const std::string& count = "1", bool checks = false) const {
    Command command{{ProgramPath(), "use", "tuned", "--", kSubject, scenario, count}, home_, environment_};
    if (checks) command.words.insert(command.words.begin() + 2, "--check");
    return RunCommand(command);
  }

  // The original's result, and one line that says why.
  void ExpectOriginal(const std::string& reason, const std::string& result = "2") const {
    const Completed run = Run("repeatedly");
    EXPECT_TRUE(run.exit.ok());
    EXPECT_EQ(run.out, "step " + result + '\n');
    EXPECT_THAT(run.err, HasSubstr(reason));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  }

  ScratchDirectory scratch_;
  fs::path home_ = scratch_.path();
  Environment environment_{{"XDG_CACHE_HOME", home_ / "cache"}, {"OPTIONS", "-I ."}};
};

TEST_F(Use, SubstitutesWhereTheContractHoldsAndNowhereElse) {
  const Completed run = Run("many_ways");
  EXPECT_EQ(run.out,
            "unset -52\nplain 1002\nspecial 2008\nlarger 1003\nodd 2\nsame 3\noverlapping 4\nuneven "
            "-54\ntoo_large -54\n"
            "host_apart 1258\nhost_overlapping 130\nparts_apart 1258\nclone 1004\nbinary 1002\n");
  EXPECT_EQ(run.err, "");
}

TEST_F(Use, GivesAnyOtherProgramTheOriginal) {
  environment_["OPTIONS"] = "-I . -DOTHER";
  ExpectOriginal("options");
  environment_["OPTIONS"] = "-I " + home_.string();
  EXPECT_EQ(Run("repeatedly").out, "step 1002\n");
  ReplaceFile(home_ / "bias.h", "#define BIAS 5\n");
  ExpectOriginal("included file", "7");
  ReplaceFile(home_ / "bias.h", kBias);
  ReplaceFile(home_ / "add.cl", std::string(kAdd) + " ");
  ExpectOriginal("source");
  ReplaceFile(home_ / "add.cl", kAdd);
  environment_["POCL_DEVICES"] = "basic";
  ExpectOriginal("device");
}

TEST_F(Use, LetsDamageCostNoResult) {
  ASSERT_EQ(Run("repeatedly").out, "step 1002\n");
  for (const fs::path& entry : fs::directory_iterator(home_ / "cache/clgauge"))
    fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_EQ(Run("repeatedly").out, "step 1002\n");
  Tune("no such name");
  ExpectOriginal("does not build");
  fs::resize_file(home_ / "tuned" / contract::kContractsFile, 100);
  ExpectOriginal(contract::kContractsFile);
  fs::remove_all(home_ / "tuned");
  EXPECT_EQ(Run("repeatedly").exit.status, 2);
}

TEST_F(Use, RecognisesABinaryThatAnEarlierRunFetched) {
  environment_["OPTIONS"] = "";
  EXPECT_EQ(Run("from_cache").out, "cached 1002\n");
  EXPECT_EQ(Run("from_cache").out, "cached 1002\n");
  fs::remove_all(home_ / "cache");
  EXPECT_EQ(Run("from_cache").out, "cached 2\n");
}

TEST_F(Use, LeavesAnArgumentOfAnExtensionToTheOriginal) {
  environment_.merge(FaultyDriver());
  EXPECT_EQ(Run("by_extension").out, "before 1002\nextension 51\nafter 1002\n");
}

TEST_F(Use, KeepsEventsAndServesThreadsWithoutARace) {
  fs::copy(ProgramPath(), home_ / "clgauge");
  fs::copy(CLGAUGE_SANITIZED_LAYER, home_);
  environment_["TSAN_OPTIONS"] = "ignore_noninstrumented_modules=1:detect_deadlocks=0";
  const Completed run = RunCommand(
      {{home_ / "clgauge", "use", "tuned", "--", CLGAUGE_SANITIZED_SUBJECT, "shared_by_threads", "50"},
       home_,
       environment_});
  EXPECT_TRUE(run.exit.ok()) << run.err;
  EXPECT_EQ(run.out, "1002\n");
}

TEST_F(Use, KeepsTheProgramsStatusAndSignal) {
  EXPECT_EQ(Run("fails").exit.status, 7);
  EXPECT_EQ(Run("aborts").exit.signal, SIGABRT);
}

TEST_F(Use, CountsATunedKernelUnderTheOriginalsName) {
  const Profiled profiled({ProgramPath(), "use", "tuned", "--", kSubject, "many_ways"}, {}, environment_,
                          home_);
  EXPECT_EQ(profiled.Launches("add"), 11);
  EXPECT_EQ(profiled.Counter("kernel/add", "tuned_launches"), 7);
  EXPECT_EQ(profiled.Counter("builds/total", "calls"), 3);  // the program's own
}

TEST_F(Use, ChecksOnCopiesAndGivesTheProgramTheOriginalsResults) {
  const std::string original = RunCommand({{kSubject, "many_ways"}, home_, environment_}).out;
  const Completed wrong = Run("many_ways", "1", true);
  EXPECT_EQ(wrong.out, original);
  EXPECT_EQ(wrong.exit.status, 1);
  EXPECT_THAT(wrong.err, HasSubstr("out[0]"));
  Tune("0");
  const Completed right = Run("many_ways", "1", true);
  EXPECT_TRUE(right.exit.ok()) << right.err;
  EXPECT_THAT(right.err, testing::ContainsRegex("add +11 +7 +[1-7] "));
}

TEST_F(Use, AdmitsRoundingOnlyWithThePermission) {
  const std::string later_and_slight = "step > 3 ? 1e-5f : 0";
  Tune(later_and_slight);
  EXPECT_EQ(Run("repeatedly", "4", true).exit.status, 1);
  Tune(later_and_slight, contract::Permission::kRounding);
  EXPECT_EQ(Run("repeatedly", "4", true).exit.status, 0);
}

}  // namespace
}  // namespace clgauge::test
