#pragma once

// Lets a struct cross to another process (support/channel.h). Name all of its members, in order: one that is
// left out does not compile.
#define CLGAUGE_SERIALIZABLE(...)    \
  template <typename Archive>        \
  void serialize(Archive& archive) { \
    auto& [__VA_ARGS__] = *this;     \
    archive(__VA_ARGS__);            \
  }
