#pragma once

#include <string>
#include <variant>
#include <vector>

#include "source/client.h"

// What passes between FrontEnd and clgauge-source.
namespace clgauge::source {

enum class KernelsRequest {};
enum class ExpandRequest {};

struct InstrumentRequest {
  std::string kernel;
  CLGAUGE_SERIALIZABLE(kernel)
};

struct BesideRequest {
  std::string kernel;
  std::string name;
  std::string host;
  CLGAUGE_SERIALIZABLE(kernel, name, host)
};

struct Request {
  Device device;
  Program program;
  std::variant<KernelsRequest, ExpandRequest, InstrumentRequest, RewriteRequest, BesideRequest> question;
  CLGAUGE_SERIALIZABLE(device, program, question)
};

using Reply = std::variant<Declined, std::vector<KernelFacts>, Program, Instrumented, Rewritten, std::string>;

std::string EncodeRequest(const Request& request);
Request DecodeRequest(std::string bytes);
std::string EncodeReply(const Reply& reply);
Reply DecodeReply(std::string bytes);

}  // namespace clgauge::source
