#pragma once

#include <cstddef>
#include <cstdint>

#include <ecsd/component.hpp>

namespace ecsd::world {

/// The part of each cell that a change may touch. As it stands, it is all of it.
struct CellPart {
    std::uint32_t begin = 0;
    std::uint32_t end = UINT32_MAX;

    bool overlaps(const Field& field) const noexcept {
        return begin < field.offset + field.size() && field.offset < end;
    }
};

/// A way to find entities by their values in one component. It holds nothing that the world does
/// not, so it can be thrown away at any time.
///
/// Before an entity changes, or is changed back by a rollback, the index is told to `forget` it.
/// The next `refresh` takes in the values that such entities have by then.
class Index {
public:
    Index() = default;
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;
    virtual ~Index() = default;

    virtual bool depends_on(CellPart part) const noexcept = 0;

    /// The slot need not be live, or have the component. If this or `refresh` throws, the index
    /// must be thrown away.
    virtual void forget(std::uint32_t slot) = 0;
    virtual void refresh() = 0;

    /// How many entities it has forgotten and not taken in again.
    virtual std::size_t forgotten() const noexcept = 0;
    virtual std::size_t size() const noexcept = 0;
    virtual std::size_t memory_bytes() const noexcept = 0;

    /// Aborts unless it agrees with the world on every entity that it has not forgotten.
    virtual void validate() const = 0;
};

}  // namespace ecsd::world
