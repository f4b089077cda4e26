#pragma once

#include <functional>
#include <memory_resource>

#include <ecsd/options.hpp>

#include "wire/frame.hpp"

namespace ecsd::detail {

using SearchEncoder =
    std::function<flatbuffers::Offset<wire::Search>(flatbuffers::FlatBufferBuilder& builder)>;

/// `search` may be empty.
Result<Frame> encode_hello(const Options& options, Id id, std::pmr::memory_resource* memory,
                           const SearchEncoder& search = {});

struct Welcome {
    /// All but the address.
    ServerInfo server;
    WorldPosition position;
};

Result<Welcome> decode_welcome(const wire::Welcome& welcome);

}  // namespace ecsd::detail
