#include "description/evaluator.h"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clgauge {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

double Evaluate(const std::string& text) { return Evaluator({.numbers = {{"n", 1000}}}).Evaluate({text}); }

Numbers Filled(std::string_view type, std::size_t count, const std::string& text, const Names& names = {}) {
  Numbers numbers(count, BuiltInType(type)->fields.at("").number);
  Evaluator::Fill(numbers, {text}, names, "stream");
  return numbers;
}

TEST(Evaluator, HasTheDocumentedOperations) {
  EXPECT_EQ(Evaluate("up(n, 256)"), 1024);
  EXPECT_EQ(Evaluate("1 + n % 7 * 2^3"), 49);
  EXPECT_EQ(Evaluate("-7 % 3"), -1);
  EXPECT_EQ(Evaluate("-2^2"), -4);
  EXPECT_EQ(Evaluate("n\u00a0*\u00a02"), 2000);
  EXPECT_EQ(Evaluate("n >= 5 && n != 6 ? min (3, 2) : max(8, 9)"), 2);
  EXPECT_DOUBLE_EQ(Evaluate("log(exp(2)) + cos(pi) + sqrt(n / 10)"), 11);
}

TEST(Evaluator, HasTheFunctionsOfTheCLibrary) {
  const std::vector<std::pair<std::string, double (*)(double)>> functions{
      {"sin", ::sin},     {"cos", ::cos},     {"tan", ::tan},   {"asin", ::asin},   {"acos", ::acos},
      {"atan", ::atan},   {"sinh", ::sinh},   {"cosh", ::cosh}, {"tanh", ::tanh},   {"asinh", ::asinh},
      {"acosh", ::acosh}, {"atanh", ::atanh}, {"exp", ::exp},   {"exp2", ::exp2},   {"log", ::log},
      {"log2", ::log2},   {"log10", ::log10}, {"sqrt", ::sqrt}, {"cbrt", ::cbrt},   {"erf", ::erf},
      {"abs", ::fabs},    {"floor", ::floor}, {"ceil", ::ceil}, {"round", ::round}, {"rint", ::rint},
      {"trunc", ::trunc}};
  for (const auto& [name, function] : functions) {
    for (const double x : {-1e9, -2.5, -1e-20, 0.49999999999999994, 2.5, 1e200}) {
      const double wanted = function(x);
      const double got = Filled("double", 1, fmt::format("{}({})", name, x)).Get(0);
      EXPECT_TRUE(got == wanted || (std::isnan(got) && std::isnan(wanted)))
          << name << '(' << x << ") is " << got;
    }
  }
  EXPECT_EQ(Evaluate("min(sqrt(-1), 2) + max(3, sqrt(-1))"), 5);
}

TEST(Evaluator, SumsATermOverARange) {
  EXPECT_EQ(Evaluate("sum(k, 0, n, k)"), 499'500);
  EXPECT_EQ(Evaluate("1 + sum (j, 1, 4, sum(k, 0, j, j * min(k, 1))) + sum(k, 0, sum(m, 0, 2, 1), 10)"), 29);
  EXPECT_EQ(Evaluate("sum(k, 3, 3, 1) + sum(n, 1, 2, 3)"), 1006);
  const Names names{.buffers = {{"x", Filled("int", 6, "i")}}};
  EXPECT_EQ(Filled("int", 2, "sum(k, 0, 3, x(3 * i + k))", names).Get(1), 12);
}

TEST(Evaluator, RefusesWhatItWouldMisread) {
  const std::vector<std::pair<std::string, std::string>> refusals{{"m + 1", "the names here are n"},
                                                                  {"1,5", "stray comma"},
                                                                  {"n = 3", "=="},
                                                                  {"1 / 0", "inf"},
                                                                  {"0.5f", "'f'"},
                                                                  {"(n", "cannot read"},
                                                                  {"", "cannot read"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { Evaluate(refusal.first); }, ThrowsMessage<UsageError>(HasSubstr(refusal.second)));
  }
  EXPECT_THAT([] { Evaluator({}).Whole({"5 / 2"}); }, ThrowsMessage<UsageError>(HasSubstr("floor()")));
  EXPECT_THAT([] { Filled("uchar", 300, "i"); },
              ThrowsMessage<UsageError>(HasSubstr("256, which no uchar holds")));
}

RC_GTEST_PROP(Evaluator, IndexArithmeticIsExact, ()) {
  const int width = *rc::gen::inRange(1, 200);
  const Numbers numbers =
      Filled("int", 500, fmt::format("floor((i + 1) / {0}) * {0} + (i + 1) % {0}", width));
  for (std::size_t i = 0; i < numbers.size(); ++i) RC_ASSERT(numbers.Get(i) == static_cast<double>(i + 1));
}

TEST(Evaluator, RandomIntegersCoverTheirRangeAndStayBelowItsEnd) {
  const Numbers numbers = Filled("char", 1000, "rand(-2, 3)");
  std::set<double> seen;
  for (std::size_t i = 0; i < numbers.size(); ++i) seen.insert(numbers.Get(i));
  EXPECT_THAT(seen, testing::ElementsAre(-2, -1, 0, 1, 2));
}

TEST(Evaluator, RandomNumbersDependOnTheIndexAlone) {
  const Numbers few = Filled("double", 70'000, "rand(0, 1) - rand(0, 1)");
  const Numbers many = Filled("double", 300'000, "rand(0, 1) - rand(0, 1)");
  EXPECT_NE(few.Get(0), 0);
  for (std::size_t i = 0; i < few.size(); ++i) ASSERT_EQ(few.Get(i), many.Get(i));
}

TEST(Evaluator, ABufferMayHideAFunctionAndIsNeverReadBeyondItsEnd) {
  const Names names{.buffers = {{"sum", Filled("half", 4, "i / 2")}}};
  EXPECT_EQ(Filled("float", 4, "sum(3 - i)", names).Get(0), 1.5);
  EXPECT_THAT([&] { Filled("float", 4, "sum(i + 1)", names); },
              ThrowsMessage<UsageError>(HasSubstr("sum(4)")));
}

TEST(Numbers, SkipThePaddingOfThreeLanes) {
  const ElementType type = *BuiltInType("int3");
  const HostArray array(2 * type.bytes);
  Evaluator::Fill(Numbers(array, type.bytes, type.fields.at("")), {"i + 1"}, {}, "");
  const std::span<int> stored = array.As<int>();
  EXPECT_THAT(std::vector(stored.begin(), stored.end()), testing::ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
}

}  // namespace
}  // namespace clgauge
