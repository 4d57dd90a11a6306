#include "execute/prepared_case.h"

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "execute/fingerprint.h"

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

DeviceContext& Context() {
  static DeviceContext& context = *new DeviceContext("");  // outlives the driver's own exit handlers
  return context;
}

void RunAndVerify(const Case& described, int runs = 1) {
  Instance instance(described.problem);
  PreparedCase prepared(Context(), described, instance);
  for (int i = 0; i < runs; ++i) prepared.Run();
  prepared.Verify();
}

Case WithBadIndex(Case described, std::int64_t index) {
  std::get<Launch>(described.method.steps[0]).arguments[1] = ScalarOf(static_cast<std::int32_t>(index));
  return described;
}

TEST(PreparedCase, RestoresWhatAKernelChanges) {
  EXPECT_NO_THROW(RunAndVerify(Increment(131, "++values[get_global_id(0)];"), 3));
}

TEST(PreparedCase, LoadsAndChecksLargeBuffersToTheirEnd) {
  constexpr std::size_t kCount = (9 << 20) + 1;
  const auto copying = [](std::size_t count) {
    const auto oracle = [](const Arrays& /*inputs*/) {
      return std::vector{
          ExpectEach<int>("out", [](std::size_t i) { return Expected{static_cast<double>(i)}; })};
    };
    return Case{
        .problem = {.buffers = {Input<int>("in", kCount, [](std::size_t i, std::uint64_t) { return i; }),
                                Output<int>("out", kCount)},
                    .oracle = oracle},
        .method = {.program = {.epilogue = "kernel void copy(global int* in, global int* out, int n) {"
                                           "  for (int i = 0; i < n; ++i) out[i] = in[i]; }"},
                   .steps = {Launch{"copy", {1}, {1}, {"in", "out", Int(count)}}}}};
  };
  EXPECT_NO_THROW(RunAndVerify(copying(kCount)));
  EXPECT_THAT([&] { RunAndVerify(copying(kCount - 1)); },
              ThrowsMessage<WrongResult>(HasSubstr(fmt::format("out[{}]", kCount - 1))));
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
  PreparedCase prepared(context, described, instance);
  const HostArray contents = prepared.Read("large");
  const std::span<const float> large = contents.As<const float>();
  for (const std::span<const float> end : {large.first(2000), large.last(2000)}) {
    EXPECT_TRUE(std::ranges::all_of(end, [](float value) { return std::isnan(value); }));
  }
}

TEST(PreparedCase, NamesAnInputThatAKernelOverwrites) {
  Case described = Increment(50, "if (get_global_id(0) == 7) values[7] = ~values[7];");
  described.problem = {.buffers = {Input<int>("values", 50, Uniform(0, 9))}};
  EXPECT_THAT([&] { RunAndVerify(described); }, ThrowsMessage<StrayWrite>(HasSubstr("values[7]")));
  described.method = HostMethod([](const Arrays& buffers) { ++buffers.Out<int>("values")[3]; });
  EXPECT_THROW(RunAndVerify(described), StrayWrite);
}

TEST(PreparedCase, GivesEachUseOfABatchItsOwnCopy) {
  Case described = Increment(131, "++values[get_global_id(0)];");
  described.method.batch = 32;
  EXPECT_NO_THROW(RunAndVerify(described, 2));
}

TEST(PreparedCase, SharesNoVerdictBetweenDifferentResults) {
  const Case right = Increment(131, "values[get_global_id(0)] += get_global_id(0) + 1 != bad;");
  Instance instance(right.problem);
  PreparedCase first(Context(), right, instance);
  first.Run();
  EXPECT_TRUE(first.Verify().is_checked);
  PreparedCase second(Context(), WithBadIndex(right, 100), instance);
  second.Run();
  EXPECT_THROW(second.Verify(), WrongResult);
}

TEST(PreparedCase, RunsOffsetsViewsFillsCopiesAndLoopsOnData) {
  const std::size_t part = Context().device().buffer_alignment / sizeof(int);
  Buffer upper = Output<int>("upper", part);
  upper.view = {"all", part * sizeof(int)};
  const Launch count{.kernel = "step", .global = {1}, .arguments = {"upper", NullBuffer()}, .offset = {2}};
  Case described{.problem = {.buffers = {Output<int>("all", 2 * part), upper, Output<int>("copy", 2 * part)}},
                 .method = {.program = {.epilogue = "kernel void step(global int* y, global int* by) { "
                                                    "y[get_global_id(0)] += by ? 100 : 3; }"},
                            .steps = {FillBuffer{"all", Int(1)}, count,
                                      RepeatWhile{1,
                                                  "upper",
                                                  2 * sizeof(int),
                                                  {NumberType::Kind::kSigned, 4},
                                                  RepeatWhile::Relation::kLess,
                                                  9,
                                                  3},
                                      CopyBuffer{"all", "copy"}}}};
  Instance instance(described.problem);
  PreparedCase prepared(Context(), described, instance);
  prepared.Run();
  prepared.Run();
  std::vector<int> wanted(2 * part, 1);
  wanted[part + 2] = 10;
  EXPECT_TRUE(std::ranges::equal(prepared.Read("copy").As<int>(), wanted));

  std::get<RepeatWhile>(described.method.steps[2]).most_passes = 2;
  EXPECT_THROW(PreparedCase(Context(), described, instance).Run(), WrongResult);
}

RC_GTEST_PROP(Fingerprint, ChangesWithAnyOneBit, ()) {
  std::vector<std::uint32_t> words(*rc::gen::inRange<std::size_t>(1, 300'000));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
  const auto both = [&] {
    const cl::Buffer buffer(Context().session().context(), CL_MEM_COPY_HOST_PTR, bytes.size(), words.data());
    return std::pair(FingerprintOnHost(bytes),
                     FingerprintOnDevice(Context().session(), buffer, bytes.size()));
  };
  const auto before = both();
  RC_ASSERT(both() == before);
  words[words.size() - 1 - *rc::gen::inRange<std::size_t>(0, words.size())] ^= 1U << *rc::gen::inRange(0, 32);
  const auto after = both();
  RC_ASSERT(after.first != before.first && after.second != before.second);
}

}  // namespace
}  // namespace clgauge
