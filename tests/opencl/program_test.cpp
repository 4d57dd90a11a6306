#include <gmock/gmock.h>

#include "opencl/discovery.h"
#include "opencl/program_cache.h"
#include "support/files.h"

namespace clgauge::opencl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

using Files = std::map<std::string, std::string>;

Source SourceOf(const Files& files) {
  return {.text = JoinSources({"main.cl"}, [&](const std::string& name) {
            return files.contains(name) ? std::optional(files.at(name)) : std::nullopt;
          })};
}

Files WithHeader(const std::string& header) {
  return {{"main.cl", "#include \"lib/value.h\"\nkernel void put(global int* out) { *out = VALUE; }"},
          {"lib/value.h", header}};
}

class Programs : public testing::Test {
 protected:
  const Inventory inventory = FindDevices();
  const FoundDevice found = inventory.devices.at(ChooseDevice(inventory, ""));
  Session session{cl::Device(found.id)};
  const ScratchDirectory folder;
};

TEST_F(Programs, KeepTheirLineNumbersAcrossIncludes) {
  const Files files{
      {"main.cl",
       "\xef\xbb\xbf#include \"a.h\"\r\n#include \"a.h\" /* twice\r\n#include \"bad.h\" */\r\nmistake"},
      {"a.h", "#pragma once\n#include \"a.h\"\nconstant int kOnce = 1;"},
      {"bad.h", "*/ #error included from a comment"}};
  EXPECT_THAT(
      [&] { session.Build(SourceOf(files)); },
      ThrowsMessage<BuildFailure>(testing::AllOf(HasSubstr("main.cl:4"), testing::Not(HasSubstr(".h:")))));
}

TEST_F(Programs, AreCachedUntilAHeaderOptionOrDriverChanges) {
  const Source source = SourceOf(WithHeader("#define VALUE 1"));
  const ProgramCache cache(folder.path(), found.facts);
  EXPECT_FALSE(cache.Load(session, source));
  cache.Store(source, session.Build(source));
  EXPECT_TRUE(cache.Load(session, source));

  EXPECT_FALSE(cache.Load(session, SourceOf(WithHeader("#define VALUE 2"))));
  EXPECT_FALSE(cache.Load(session, {.text = source.text, .options = "-cl-mad-enable"}));
  Device upgraded = found.facts;
  upgraded.driver += ".1";
  EXPECT_FALSE(ProgramCache(folder.path(), upgraded).Load(session, source));
}

TEST_F(Programs, NeverReachTheDriverDamaged) {
  const Source source = SourceOf(WithHeader("#define VALUE 1"));
  const ProgramCache cache(folder.path(), found.facts);
  cache.Store(source, session.Build(source));
  const std::string whole = ReadFile(cache.EntryFor(source));
  for (std::size_t at = 0; at < whole.size(); at += 1 + at / 3) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      ReplaceFile(cache.EntryFor(source), damaged);
      EXPECT_FALSE(cache.Load(session, source)) << "at byte " << at;
    }
  }
}

TEST(ChooseDevice, PrefersAGpuAndNeverASimulator) {
  const auto device = [](const char* name, DeviceType type, bool is_simulator = false) {
    return FoundDevice{
        .facts = {.platform = "Acme", .name = name, .type = type, .is_simulator = is_simulator}};
  };
  Inventory inventory{.devices = {device("Oclgrind", DeviceType::kOther, true)}};
  EXPECT_THROW(ChooseDevice(inventory, ""), UsageError);
  inventory.devices.push_back(device("Chip 9", DeviceType::kCpu));
  inventory.devices.push_back(device("Card 4090", DeviceType::kGpu));
  for (const auto& [selector, index] :
       std::map<std::string, std::size_t>{{"", 2}, {"CPU", 1}, {"1", 1}, {"4090", 2}, {"oclgrind", 0}}) {
    EXPECT_EQ(ChooseDevice(inventory, selector), index) << selector;
  }
  EXPECT_THAT([&] { ChooseDevice(inventory, "acme"); },
              ThrowsMessage<UsageError>(HasSubstr("more than one")));
  EXPECT_THAT([&] { ChooseDevice(inventory, "9"); }, ThrowsMessage<UsageError>(HasSubstr("none")));
}

}  // namespace
}  // namespace clgauge::opencl
