#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "description/description.h"
#include "model/element_type.h"

namespace clgauge {

// A NumPy .npy file, whose numbers are converted to the buffer's type, or else the buffer's raw bytes.
// Every member throws DescriptionError.
class DataFile {
 public:
  // Reads no more than the header.
  DataFile(std::filesystem::path path, Place place, ElementType type);

  const ElementType& type() const { return type_; }

  // In elements of that type.
  std::size_t count() const { return count_; }

  // `contents` has room for exactly count() elements.
  void ReadInto(const HostArray& contents) const;

 private:
  void ReadHeader();
  void Read(const HostArray& into) const;

  std::filesystem::path path_;
  Place place_;
  ElementType type_;
  std::optional<NumberType> stored_;  // nothing for raw bytes
  std::size_t data_offset_ = 0;
  std::size_t data_bytes_ = 0;
  std::size_t count_ = 0;
};

}  // namespace clgauge
