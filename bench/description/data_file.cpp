#include "description/data_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>

#include "support/text.h"

namespace clgauge {
namespace {

constexpr std::string_view kNumpyMagic = "\x93NUMPY";
constexpr std::size_t kMostHeaderBytes = 4096;

// Read as raw bytes, these would give nonsense without a complaint.
constexpr std::array<std::string_view, 8> kOtherFormats{".csv", ".tsv", ".txt", ".json",
                                                        ".npz", ".png", ".jpg", ".npy"};

// What stands between `before` and the next `after`.
std::string_view Between(std::string_view text, std::string_view before, char after) {
  const std::size_t found = text.find(before);
  if (found == std::string::npos) return {};
  text.remove_prefix(found + before.size());
  return text.substr(0, text.find(after));
}

// From NumPy's spelling, such as "<f4".
std::optional<NumberType> StoredType(std::string_view code) {
  using enum NumberType::Kind;
  const std::map<char, NumberType::Kind> kinds{
      {'f', kFloating}, {'i', kSigned}, {'u', kUnsigned}, {'b', kUnsigned}};
  if (code.size() != 3 || code[0] == '>' || !kinds.contains(code[1]) || code.ends_with("f1") ||
      std::string_view("1248").find(code[2]) == std::string::npos) {
    return std::nullopt;
  }
  return NumberType{kinds.at(code[1]), static_cast<std::size_t>(code[2] - '0')};
}

// The product of a shape such as "3, 4".
double CountOf(std::string_view shape) {
  double product = 1;
  for (const std::string& part : Split(shape, ',')) {
    const std::string digits = Trim(part);
    double size = 1;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    product *= size;
  }
  return product;
}

}  // namespace

DataFile::DataFile(std::filesystem::path path, Place place, ElementType type)
    : path_(std::move(path)), place_(std::move(place)), type_(std::move(type)) {
  std::error_code error;
  data_bytes_ = std::filesystem::file_size(path_, error);
  if (error) throw DescriptionError(place_, "cannot read {}: {}", path_.string(), error.message());
  ReadHeader();
  const std::size_t element_bytes = stored_ ? stored_->bytes * type_.fields.at("").lanes : type_.bytes;
  count_ = data_bytes_ / element_bytes;
  if (count_ == 0 || data_bytes_ % element_bytes != 0) {
    throw DescriptionError(place_, "{} has {} bytes of data, which is no whole number of {} elements",
                           path_.string(), data_bytes_, type_.name);
  }
}

void DataFile::ReadHeader() {
  std::string start(kMostHeaderBytes, '\0');
  std::ifstream(path_, std::ios::binary).read(start.data(), kMostHeaderBytes);
  if (!start.starts_with(kNumpyMagic)) {
    if (std::ranges::count(kOtherFormats, Lowercase(path_.extension().string())) == 0) return;
    throw DescriptionError(place_, "{} is neither from numpy.save() nor raw bytes; convert it",
                           path_.string());
  }
  const std::size_t open = start.find("{'");
  data_offset_ = start.find('\n', open) + 1;
  const std::string_view header = std::string_view(start).substr(0, data_offset_);
  stored_ = StoredType(Between(header, "'descr': '", '\''));
  if (!stored_ || type_.is_struct()) {
    throw DescriptionError(place_,
                           "{}: a .npy file gives plain little-endian numbers; write others with tofile()",
                           path_.string());
  }
  if (Between(header, "'fortran_order': ", ',') == "True") {
    throw DescriptionError(place_, "{} is in Fortran order; save numpy.ascontiguousarray() of it",
                           path_.string());
  }
  data_bytes_ -= data_offset_;
  const double promised = CountOf(Between(header, "'shape': (", ')')) * static_cast<double>(stored_->bytes);
  if (promised != static_cast<double>(data_bytes_)) {
    throw DescriptionError(place_, "{} has {} bytes of data where its header says {}; save it again",
                           path_.string(), data_bytes_, promised);
  }
}

void DataFile::Read(const HostArray& into) const {
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(data_offset_));
  if (!file.read(into.As<char>().data(), static_cast<std::streamsize>(data_bytes_))) {
    throw DescriptionError(place_, "cannot read {}", path_.string());
  }
}

void DataFile::ReadInto(const HostArray& contents) const {
  if (!stored_ || (stored_ == type_.fields.at("").number && data_bytes_ == contents.bytes().size())) {
    return Read(contents);
  }
  const HostArray data(data_bytes_);
  Read(data);
  const Numbers from(data, stored_->bytes, {*stored_});
  const Numbers to(contents, type_.bytes, type_.fields.at(""));
  for (std::size_t i = 0; i < from.size(); ++i) {
    const double value = from.Get(i);
    if (!to.type().is_floating() && (!to.type().Holds(value) || value != std::floor(value))) {
      throw DescriptionError(place_, "number {} of {} is {}, which no {} holds", i, path_.string(), value,
                             to.type().Name());
    }
    to.Set(i, value);
  }
}

}  // namespace clgauge
