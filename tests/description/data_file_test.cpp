#include "description/data_file.h"

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "description/inspector.h"
#include "tests/description/project.h"

namespace clgauge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string NpyWith(std::string header, std::string_view data, char version = 1) {
  header += "  \n";
  const std::string length = BytesOf<std::uint32_t>({static_cast<std::uint32_t>(header.size())});
  return fmt::format("\x93NUMPY{}{}{}{}{}", version, '\0', length.substr(0, version == 1 ? 2 : 4), header,
                     data);
}

std::string Npy(std::string_view type, std::string_view shape, std::string_view data,
                std::string_view order = "False") {
  return NpyWith(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type, order, shape),
                 data);
}

template <typename T>
std::vector<T> Read(const std::string& content, const ElementType& type, const std::string& name = "x.npy") {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / name, content);
  const HostArray contents = DataFile({folder.path() / name}, type).Read();
  return {contents.As<T>().begin(), contents.As<T>().end()};
}

std::vector<int> ReadInts(const std::string& content, const std::string& name = "x.npy") {
  return Read<int>(content, BuiltInType("int2").value(), name);
}

TEST(DataFile, ReadsRawBytesAndConvertsNumpysTypes) {
  EXPECT_THAT(ReadInts(BytesOf<int>({1, -2}), "x.bin"), ElementsAre(1, -2));
  EXPECT_THAT(ReadInts(Npy("<i4", "2,", BytesOf<int>({1, -2}))), ElementsAre(1, -2));
  EXPECT_THAT(ReadInts(Npy("<i8", "2, 2", BytesOf<std::int64_t>({1, 2, 3, -4}))), ElementsAre(1, 2, 3, -4));
  EXPECT_THAT(ReadInts(Npy("|b1", "2,", "\1\1")), ElementsAre(1, 1));
  EXPECT_THAT(ReadInts(Npy("<c8", "", BytesOf<float>({1, -2}))), ElementsAre(1, -2));
}

TEST(DataFile, ReadsEveryHeaderThatTheFormatAllows) {
  for (const std::string& header : std::vector<std::string>{
           "{'shape': (2,), 'descr': '<i4', 'fortran_order': False}",
           R"({ "fortran_order":False,"descr":"<i4","shape":(1L, 2L) })",
           "{'descr': '=i4', 'shape': (2, 1), 'fortran_order': True}",
           "{'descr': [('x', '<i4'), ('it\\'s', '<i4', (1,))], 'shape': (), 'fortran_order': False}" +
               std::string(9000, ' ')}) {
    for (const char version : {'\1', '\2', '\3'}) {
      EXPECT_THAT(ReadInts(NpyWith(header, BytesOf<int>({1, -2}), version)), ElementsAre(1, -2)) << header;
    }
  }
}

TEST(DataFile, RefusesWhatItWouldMisread) {
  const std::string two = BytesOf<double>({1, 2.5});
  const auto refuses = [](const std::string& content, const char* cause, const std::string& name = "x.npy") {
    EXPECT_THAT([&] { ReadInts(content, name); }, ThrowsMessage<UsageError>(HasSubstr(cause)));
  };
  refuses(Npy("<f8", "2,", two), "2.5, which no int holds");
  refuses(Npy(">f8", "2,", two), "little-endian");
  refuses(Npy("<U2", "2,", two), "little-endian");
  refuses(NpyWith("{'descr': '<f8', 'shape': (2, 2), 'fortran_order': True}", two + two), "Fortran");
  refuses(NpyWith("{'descr': '<f8', 'shape': (2,)}", two), "damaged");
  refuses(Npy("<f8", "4,", two), "header says 32");
  refuses("\x93NUMPY", "damaged");
  refuses("1,2,3,4\n", "convert it", "x.CSV");
  refuses("12345", "no whole number of int2", "x.bin");
  EXPECT_THROW(Read<float>(Npy("<f8", "1,", BytesOf<double>({1e300})), BuiltInType("float").value()),
               UsageError);
}

RC_GTEST_PROP(DataFile, KeepsEveryBitOfALong, (std::uint64_t bits)) {
  const std::vector<std::uint64_t> numbers{bits >> 1 | std::uint64_t{1} << 62};
  RC_ASSERT(Read<std::uint64_t>(Npy("<i8", "1,", BytesOf(numbers)), BuiltInType("ulong").value()) == numbers);
}

TEST(DataFile, FillsAStructMemberByMember) {
  const Inspector inspector(Context(), {.files = {"k.cl"}, .texts = {{"k.cl", R"(
    typedef struct { float2 at; float mass; uint id; } Body;
    typedef struct { uchar kind; int count; } Gapped;
    kernel void k(global Body* bodies) {})"}}});
  const ElementType body = inspector.TypeOf("Body", {});
  const std::string numbers = BytesOf<double>({1, 2, 3, 4294967295});
  const std::string wanted = BytesOf<float>({1, 2, 3}) + BytesOf<int>({-1});
  EXPECT_EQ(BytesOf(Read<char>(Npy("<f8", "1, 4", numbers), body)), wanted);
  EXPECT_EQ(BytesOf(Read<char>(Npy("<f8", "4,", numbers), body)), wanted);
  EXPECT_EQ(BytesOf(Read<char>(Npy("|u1", "16,", wanted), body)), wanted);
  EXPECT_THROW(Read<char>(Npy("<f8", "2, 2", numbers), body), UsageError);

  const ElementType gapped = inspector.TypeOf("Gapped", {});
  EXPECT_THAT(
      Read<int>(
          NpyWith("{'descr': [('kind', '|u1'), ('count', '<i2')], 'shape': (1,), 'fortran_order': False}",
                  "\7\1\1"),
          gapped),
      ElementsAre(7, 257));
  EXPECT_THROW(Read<int>(Npy("<i4", "2,", BytesOf<int>({1, 2})), gapped), UsageError);
}

}  // namespace
}  // namespace clgauge::test
