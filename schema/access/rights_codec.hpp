#pragma once

#include <cstddef>
#include <cstdint>

#include <protocol_generated.h>

#include "access/rights.hpp"

namespace ecsd::access {

/// A list of components is left out if it would take more than `max_list_bytes`.
flatbuffers::Offset<wire::Rights> encode_rights(flatbuffers::FlatBufferBuilder& builder,
                                                const Rights& rights,
                                                std::size_t max_list_bytes = SIZE_MAX);

/// A right that this release does not know is left out.
Rights decode_rights(const wire::Rights& table);

}  // namespace ecsd::access
