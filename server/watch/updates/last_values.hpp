#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "watch/view.hpp"

namespace ecsd::watch {

/// Copies of some of an entity's components, and its name, in one allocation.
class LastValues {
public:
    struct Entry {
        ComponentId component;
        std::uint32_t capacity;
        /// Of the whole collection, where `bytes` is a range of it.
        std::uint32_t size;
        std::span<const std::byte> bytes;
    };

    /// The entry that holds the name.
    static constexpr ComponentId name_entry{UINT32_MAX};

    /// One component that the entity has, or all that the view shows.
    static LastValues of(const world::World& world, const View& view, std::uint32_t slot,
                         ComponentId component);
    static LastValues of(const world::World& world, const View& view, std::uint32_t slot);

    /// Takes in those of `older`'s entries that this lacks.
    void fill_from(const LastValues& older);

    /// Appends them, in the order of their components.
    void entries(std::vector<Entry>& out) const;

    std::size_t memory_bytes() const noexcept { return bytes_.capacity(); }

private:
    struct Header {
        ComponentId component;
        std::uint32_t capacity;
        std::uint32_t size;
        std::uint32_t byte_count;
    };

    void add(const world::World& world, const View& view, std::uint32_t slot,
             ComponentId component);
    void add(const Entry& entry);
    std::byte* extend(const Header& header);

    std::vector<std::byte> bytes_;
};

/// An entity that a watch has told of, and that no longer matches.
struct Departure {
    Entity entity;
    wire::WatchEvent why = wire::WatchEvent::Despawned;
    LastValues values{};
    /// If it went in a cascade: the entity that it pointed at.
    Entity cause{};

    std::size_t memory_bytes() const noexcept { return sizeof *this + values.memory_bytes(); }
};

}  // namespace ecsd::watch
