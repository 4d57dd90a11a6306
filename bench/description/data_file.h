#pragma once

#include <cstddef>
#include <optional>

#include "description/read/npy_header.h"
#include "model/element_type.h"
#include "model/workload.h"

namespace clgauge {

// A NumPy .npy file, whose numbers are converted to the buffer's type, or else the buffer's raw bytes.
// Every member throws DescriptionError.
class DataFile {
 public:
  // Reads no more than the header.
  DataFile(FileContents file, ElementType type);

  // In elements of that type.
  std::size_t count() const { return count_; }

  // `contents` has room for exactly count() elements.
  void ReadInto(const HostArray& contents) const;
  HostArray Read() const;

 private:
  bool HoldsWholeElements(const NpyHeader& header) const;
  void ReadData(const HostArray& into) const;

  FileContents file_;
  ElementType type_;
  std::optional<NpyHeader> header_;
  bool is_raw_ = true;  // the data are the buffer's own bytes
  std::size_t data_bytes_ = 0;
  std::size_t count_ = 0;
};

// How many numbers a .npy file has, or records if it has those; or how many bytes any other file has.
std::size_t LengthOf(const FileContents& file);

}  // namespace clgauge
