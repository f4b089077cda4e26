#pragma once

#include <cstdint>
#include <span>

#include <ecsd/component.hpp>
#include <ecsd/small_list.hpp>

#include "records/operation.hpp"

namespace ecsd::records {

/// Which components the operations of one record are spent on.
class Shares {
public:
    struct Share {
        ComponentId component;
        std::uint64_t bytes;
    };

    /// Divides an operation's size among the components that it writes, if there are any.
    void add(const Operation& operation, std::uint64_t bytes);
    void add(ComponentId component, std::uint64_t bytes);

    /// A component may come more than once.
    std::span<const Share> list() const noexcept { return list_; }
    /// With the bytes that are no component's.
    std::uint64_t total() const noexcept { return total_; }

private:
    void divide(std::span<const ComponentId> components, std::uint64_t bytes);
    void divide(std::span<const world::Values> values, std::uint64_t bytes);

    SmallList<Share, 8> list_;
    std::uint64_t total_ = 0;
};

}  // namespace ecsd::records
