#pragma once

#include <protocol_generated.h>

#include <ecsd/restoration.hpp>

namespace ecsd {

flatbuffers::Offset<wire::Restoration> encode_restoration(flatbuffers::FlatBufferBuilder& builder,
                                                          const Restoration& restoration);

/// It must have been verified.
Restoration decode_restoration(const wire::Restoration& restoration);

}  // namespace ecsd
