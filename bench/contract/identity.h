#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/serializable.h"

namespace clgauge::contract {

// What a kernel was built from, and for. It holds no path, so it is the same in another checkout.
struct Identity {
  std::string source;                 // a hash
  std::vector<std::string> includes;  // "NAME HASH", without folders; sorted
  std::string options;                // without the folders of -I
  std::string device;                 // its model

  bool operator==(const Identity&) const = default;
  CLGAUGE_SERIALIZABLE(source, includes, options, device)
};

// `included` has the text of each file that any #include finds, by its path. `board` is AMD's name of the
// card, since several share one device name; it is empty elsewhere.
Identity IdentityOf(std::string_view source, const std::map<std::string, std::string>& included,
                    std::string_view options, std::string_view device_name, std::string_view board);

// As 16 hexadecimal digits. It is the same for either kind of line end, and with a byte-order mark.
std::string HashOfText(std::string_view text);

struct BuildOptions {
  std::vector<std::string> include_folders;
  std::string others;  // as they were written, one space apart
};

BuildOptions SplitOptions(std::string_view options);

}  // namespace clgauge::contract
