#include "description/data_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "description/description.h"
#include "support/text.h"

namespace clgauge {
namespace {

// Read as raw bytes, these would give nonsense without a complaint.
constexpr std::array<std::string_view, 8> kOtherFormats{".csv", ".tsv", ".txt", ".json",
                                                        ".npz", ".png", ".jpg", ".npy"};

std::size_t SizeOf(const FileContents& file) {
  std::error_code error;
  const std::size_t bytes = std::filesystem::file_size(file.path, error);
  if (error) throw DescriptionError(file.place, "cannot read {}: {}", file.path.string(), error.message());
  return bytes;
}

std::optional<NpyHeader> HeaderOf(const FileContents& file) {
  const std::size_t bytes = SizeOf(file);
  std::string start(std::min(bytes, kMostNpyHeaderBytes), '\0');
  std::ifstream(file.path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  try {
    return ParseNpyHeader(start, bytes);
  } catch (const Error& error) {
    throw DescriptionError(file.place, "{}: {}", file.path.string(), error.what());
  }
}

// Each number of an element, in order.
std::vector<Field> NumbersOf(const ElementType& type) {
  std::vector<Field> numbers;
  for (const Field& field : type.AllFields()) {
    for (std::size_t lane = 0; lane < field.lanes; ++lane) numbers.push_back(field.Lane(lane));
  }
  return numbers;
}

std::vector<Numbers> ColumnsOf(const HostArray& array, std::size_t row_bytes,
                               const std::vector<Field>& numbers) {
  std::vector<Numbers> columns;
  columns.reserve(numbers.size());
  for (const Field& number : numbers) columns.emplace_back(array, row_bytes, number);
  return columns;
}

// Whether a struct's integer is signed is not known, so it takes the numbers of both kinds.
ExactNumber AsMember(ExactNumber value, NumberType member) {
  if (member.Holds(value) || !NumberType{NumberType::Kind::kUnsigned, member.bytes}.Holds(value))
    return value;
  return value - std::ldexp(ExactNumber{1}, static_cast<int>(8 * member.bytes));
}

}  // namespace

DataFile::DataFile(FileContents file, ElementType type)
    : file_(std::move(file)), type_(std::move(type)), header_(HeaderOf(file_)) {
  const std::string name = file_.path.string();
  if (!header_ && std::ranges::count(kOtherFormats, Lowercase(file_.path.extension().string())) > 0) {
    throw DescriptionError(file_.place, "{} is neither from numpy.save() nor raw bytes; convert it", name);
  }
  data_bytes_ = SizeOf(file_) - (header_ ? header_->data_offset : 0);
  is_raw_ = !header_ || HoldsWholeElements(*header_);
  const std::size_t units = is_raw_ ? data_bytes_ : header_->items() * header_->numbers.size();
  const std::size_t per_element = is_raw_ ? type_.bytes : NumbersOf(type_).size();
  if (per_element == 0 || units == 0 || units % per_element != 0) {
    throw DescriptionError(file_.place, "{} has {} {}, which is no whole number of {} elements", name, units,
                           is_raw_ ? "bytes of data" : "numbers", type_.name);
  }
  count_ = units / per_element;
}

// False if the array has just the elements' numbers, or has them in other types.
bool DataFile::HoldsWholeElements(const NpyHeader& header) const {
  const std::vector<Field> numbers = NumbersOf(type_);
  const NumberType stored = header.numbers.front().number;
  const bool is_plain = header.numbers.size() == 1 && header.item_bytes == stored.bytes;
  const bool has_padding = numbers.size() * stored.bytes != type_.bytes;
  const bool is_alike =
      std::ranges::all_of(numbers, [&](const Field& field) { return field.number == stored; });
  if (is_plain && is_alike && !has_padding) return true;
  if (!type_.is_struct()) return false;

  const bool has_rows = !is_plain || header.shape.size() > 1;
  const std::size_t row = is_plain && has_rows ? header.shape.back() : header.numbers.size();
  if (has_rows && row == numbers.size()) return false;
  if (is_plain && (stored.bytes == 1 || (is_alike && row * stored.bytes == type_.bytes))) return true;
  // In one dimension nothing shows where an element ends, so the padding might be in it or not.
  const std::size_t used = numbers.size() * numbers.front().number.bytes;
  if (!has_rows && used == type_.bytes) return false;
  throw DescriptionError(file_.place, "{} has {} numbers, so give {} the shape (n, {}), or as many fields",
                         type_.name, numbers.size(), file_.path.string(), numbers.size());
}

void DataFile::ReadData(const HostArray& into) const {
  std::ifstream file(file_.path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(header_ ? header_->data_offset : 0));
  if (into.bytes().size() != data_bytes_ ||
      !file.read(into.As<char>().data(), static_cast<std::streamsize>(data_bytes_))) {
    throw DescriptionError(file_.place, "cannot read {}, or it has changed", file_.path.string());
  }
}

void DataFile::ReadInto(const HostArray& contents) const {
  if (is_raw_ || !header_) return ReadData(contents);
  if (contents.bytes().size() != count_ * type_.bytes) {
    throw DescriptionError(file_.place, "{} has changed", file_.path.string());
  }
  const HostArray data(data_bytes_);
  ReadData(data);
  const std::vector<Numbers> from = ColumnsOf(data, header_->item_bytes, header_->numbers);
  const std::vector<Numbers> to = ColumnsOf(contents, type_.bytes, NumbersOf(type_));
  const bool is_struct = type_.is_struct();
  for (std::size_t i = 0; i < count_ * to.size(); ++i) {
    const ExactNumber stored = from[i % from.size()].GetExact(i / from.size());
    const Numbers& column = to[i % to.size()];
    const ExactNumber value = is_struct ? AsMember(stored, column.type()) : stored;
    const bool fits =
        column.type().is_floating() || (column.type().Holds(value) && value == std::floor(value));
    if (fits) column.SetExact(i / to.size(), value);
    if (!fits || std::isinf(column.Get(i / to.size())) != std::isinf(value)) {
      throw DescriptionError(file_.place, "number {} of {} is {}, which no {} holds", i, file_.path.string(),
                             static_cast<double>(stored), column.type().Name());
    }
  }
}

HostArray DataFile::Read() const {
  HostArray contents(count_ * type_.bytes);
  ReadInto(contents);
  return contents;
}

std::size_t LengthOf(const FileContents& file) {
  const std::optional<NpyHeader> header = HeaderOf(file);
  return header ? header->items() : SizeOf(file);
}

}  // namespace clgauge
