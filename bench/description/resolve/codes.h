#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include <CL/cl.h>

// OpenCL's codes for images and samplers, by the words that a description has for them.
namespace clgauge {

using Codes = std::map<std::string, std::uint32_t>;

inline const Codes kFilters{{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}};

inline const Codes kAddressingModes{{"none", CL_ADDRESS_NONE},
                                    {"clamp", CL_ADDRESS_CLAMP},
                                    {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                    {"repeat", CL_ADDRESS_REPEAT},
                                    {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};

inline const Codes kChannelTypes{{"float", CL_FLOAT},           {"half", CL_HALF_FLOAT},
                                 {"char", CL_SIGNED_INT8},      {"short", CL_SIGNED_INT16},
                                 {"int", CL_SIGNED_INT32},      {"uchar", CL_UNSIGNED_INT8},
                                 {"ushort", CL_UNSIGNED_INT16}, {"uint", CL_UNSIGNED_INT32}};

inline const Codes kNormalizedChannelTypes{
    {"char", CL_SNORM_INT8}, {"short", CL_SNORM_INT16}, {"uchar", CL_UNORM_INT8}, {"ushort", CL_UNORM_INT16}};

// Each letter is a channel. The first three are the defaults.
inline const Codes kChannelOrders{{"r", CL_R},       {"rg", CL_RG},       {"rgba", CL_RGBA},
                                  {"a", CL_A},       {"ra", CL_RA},       {"bgra", CL_BGRA},
                                  {"argb", CL_ARGB}, {"i", CL_INTENSITY}, {"l", CL_LUMINANCE}};

}  // namespace clgauge
