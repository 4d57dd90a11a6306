#include "execute/prepared_case.h"

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clgauge {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Adds 1 to each element of "values", by the kernel with this body.
Case Increment(std::size_t count, const std::string& body) {
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<int>(
        "values", [before = inputs.In<int>("values")](std::size_t i) { return Expected{before[i] + 1.0}; })};
  };
  return {
      .problem = {.buffers = {InOut<int>("values", count, Uniform(-1000, 1000))}, .oracle = oracle},
      .method = {.program = {.epilogue = "kernel void increment(global int* values, int bad) {" + body + "}"},
                 .steps = {Launch{"increment", {count}, {1}, {"values", Int(0)}}}}};
}

void RunAndVerify(const Case& described, int runs = 1) {
  static DeviceContext& context = *new DeviceContext("");  // outlives the driver's own exit handlers
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  for (int i = 0; i < runs; ++i) trial.Run();
  trial.Verify();
}

Case WithBadIndex(Case described, std::int64_t index) {
  std::get<Launch>(described.method.steps[0]).arguments[1] = ScalarOf(static_cast<std::int32_t>(index));
  return described;
}

TEST(PreparedCase, RestoresWhatAKernelChanges) {
  EXPECT_NO_THROW(RunAndVerify(Increment(131, "++values[get_global_id(0)];"), 3));
}

RC_GTEST_PROP(PreparedCase, NamesAnyOneWrongElement, ()) {
  const auto count = *rc::gen::inRange<std::size_t>(1, 5000);
  const auto bad = *rc::gen::inRange<std::int64_t>(0, static_cast<std::int64_t>(count));
  const Case described =
      WithBadIndex(Increment(count, "values[get_global_id(0)] += get_global_id(0) != bad;"), bad);
  EXPECT_THAT([&] { RunAndVerify(described); },
              ThrowsMessage<WrongResult>(HasSubstr(fmt::format("values[{}]", bad))));
}

RC_GTEST_PROP(PreparedCase, NamesAnyStrayWriteWithinAPage, ()) {
  const auto count = *rc::gen::inRange<std::int64_t>(1, 500);
  const auto distance = *rc::gen::inRange<std::int64_t>(0, 1024);
  const std::int64_t bad = *rc::gen::arbitrary<bool>() ? count + distance : -1 - distance;
  const Case described =
      WithBadIndex(Increment(static_cast<std::size_t>(count),
                             "++values[get_global_id(0)]; if (get_global_id(0) == 0) ++values[bad];"),
                   bad);
  EXPECT_THAT([&] { RunAndVerify(described); },
              ThrowsMessage<StrayWrite>(HasSubstr(fmt::format("values[{}]", bad))));
}

TEST(PreparedCase, PoisonsAllOfABufferThatIsFilledInParts) {
  Case described = Increment(1, "");
  described.method.buffers = {Scratch<float>("large", (1 << 28) + 1001)};
  DeviceContext context("");
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  const HostArray contents = trial.Read("large");
  const std::span<const float> large = contents.As<const float>();
  for (const std::span<const float> end : {large.first(2000), large.last(2000)}) {
    EXPECT_TRUE(std::ranges::all_of(end, [](float value) { return std::isnan(value); }));
  }
}

}  // namespace
}  // namespace clgauge
