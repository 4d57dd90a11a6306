#include "source/protocol.h"

#include <utility>

#include "support/channel.h"

namespace clgauge::source {

std::string EncodeRequest(const Request& request) { return Encode(request); }
Request DecodeRequest(std::string bytes) { return Decode<Request>(std::move(bytes)); }
std::string EncodeReply(const Reply& reply) { return Encode(reply); }
Reply DecodeReply(std::string bytes) { return Decode<Reply>(std::move(bytes)); }

}  // namespace clgauge::source
