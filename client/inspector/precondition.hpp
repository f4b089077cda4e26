#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/client.hpp>

#include "inspector/handlers.hpp"

// An edit applies only to what its author saw. Each of these but `expect_ttl` reads the entity,
// refuses with `expectation_failed` if it differs from that, and makes the batch expect the very
// bytes that were read.
namespace ecsd::inspector {

/// `seen` is a VALUE of `ecsctl set`: `Health.hp=5`, `Bag[1]=20` or `Bag=[10,20]`. A name alone
/// says only that the entity has the component. An element's collection must have `least_length`.
Result<void> expect_value(World world, Batch& batch, Entity entity, std::string_view seen,
                          std::uint32_t least_length);

/// These may be large, so the page says which value it saw by a short hash of its bytes.
inline bool has_fingerprint(const Component& component) {
    return component.kind == ComponentKind::text || component.kind == ComponentKind::document;
}

std::string fingerprint(std::span<const std::byte> bytes);

/// `seen` is the fingerprint of the component `name`.
Result<void> expect_fingerprint(World world, Batch& batch, Entity entity, std::string_view name,
                                std::string_view seen);

/// `seen` is a duration, or empty for none. Up to `slack` of it may have run out since.
Result<void> expect_ttl(Batch& batch, Entity entity, std::string_view seen,
                        std::chrono::milliseconds slack);

}  // namespace ecsd::inspector
