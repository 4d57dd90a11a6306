#include "description/data_file.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/files.h"

namespace clgauge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string Npy(std::string_view type, std::string_view shape, std::string_view data,
                std::string_view order = "False") {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type, order, shape);
  return fmt::format("\x93NUMPY{}{:<117}\n{}", std::string("\1\0\x76\0", 4), header, data);
}

std::vector<int> ReadInts(const std::string& name, const std::string& content) {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / name, content);
  const DataFile file({folder.path() / name}, *BuiltInType("int2"));
  const HostArray contents(file.count() * 2 * sizeof(int));
  file.ReadInto(contents);
  return {contents.As<int>().begin(), contents.As<int>().end()};
}

TEST(DataFile, ReadsRawBytesAndConvertsNumpysTypes) {
  EXPECT_THAT(ReadInts("x.bin", BytesOf<int>({1, -2})), ElementsAre(1, -2));
  EXPECT_THAT(ReadInts("x.npy", Npy("<i4", "2,", BytesOf<int>({1, -2}))), ElementsAre(1, -2));
  EXPECT_THAT(ReadInts("x.npy", Npy("<i8", "2, 2", BytesOf<std::int64_t>({1, 2, 3, -4}))),
              ElementsAre(1, 2, 3, -4));
}

TEST(DataFile, RefusesWhatItWouldMisread) {
  const std::string two = BytesOf<double>({1, 2.5});
  const auto refuses = [](const std::string& name, const std::string& content, const char* cause) {
    EXPECT_THAT([&] { ReadInts(name, content); }, ThrowsMessage<UsageError>(HasSubstr(cause)));
  };
  refuses("x.npy", Npy("<f8", "2,", two), "2.5, which no int holds");
  refuses("x.npy", Npy(">f8", "2,", two), "little-endian");
  refuses("x.npy", Npy("<f8", "2, 2", two + two, "True"), "Fortran");
  refuses("x.npy", Npy("<f8", "4,", two), "header says 32");
  refuses("x.npy", "\x93NUMPY", "damaged");
  refuses("x.CSV", "1,2,3,4\n", "convert it");
  refuses("x.bin", "12345", "no whole number of int2");
}

}  // namespace
}  // namespace clgauge
