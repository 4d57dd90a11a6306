#include "runner/protocol.h"

#include "support/channel.h"
#include "support/hash.h"

namespace clgauge {

std::string EncodeRequest(const Request& request) { return Encode(request); }
std::string EncodeReply(const Reply& reply) { return Encode(reply); }
Request DecodeRequest(std::string bytes) { return Decode<Request>(std::move(bytes)); }
Reply DecodeReply(std::string bytes) { return Decode<Reply>(std::move(bytes)); }

std::string Identify(const WorkloadProblem& problem) { return HexHash(Encode(problem)); }

}  // namespace clgauge
