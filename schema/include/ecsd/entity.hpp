#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/handle.hpp>

namespace ecsd {

/// A handle to an entity, with the bytes of `ecsd_types.Handle`.
using Entity = Handle<struct EntityTag>;

/// Marks a pending handle. It is even, so no entity ever has it.
inline constexpr std::uint32_t pending_generation = 0xFFFF'FFFE;

/// Stands for entity number `index`, from 0, of those that the same request spawns. The server
/// puts the real handle in its place, among a command's targets and in handle fields. Unlike
/// `Promised::pending`, it can refer to a spawn that is still to be added, and checks nothing.
constexpr Entity pending_entity(std::uint32_t index) noexcept {
    return {index, pending_generation};
}

constexpr bool is_pending(Entity entity) noexcept {
    return entity.generation == pending_generation;
}

/// Slot, `v`, generation: `12v3`. Null is `0v0`.
std::string to_string(Entity entity);

/// Reads what `to_string` writes, in either letter case.
std::optional<Entity> parse_entity(std::string_view text);

}  // namespace ecsd
