#pragma once

#include <protocol_generated.h>

#include "access/rights.hpp"

namespace ecsd::access {

flatbuffers::Offset<wire::Rights> encode_rights(flatbuffers::FlatBufferBuilder& builder,
                                                const Rights& rights);

/// A right that this release does not know is left out.
Rights decode_rights(const wire::Rights& table);

}  // namespace ecsd::access
