#include "records/scratch.hpp"

#include <algorithm>

namespace ecsd::records {
namespace {

template <class Visit>
void for_each_kept(std::size_t count, Places dropped, Visit visit) {
    for (std::size_t index = 0; index < count; ++index) {
        if (!dropped.empty() && dropped.front() == index) {
            dropped = dropped.subspan(1);
        } else {
            visit(index);
        }
    }
}

}  // namespace

std::span<std::byte> Scratch::copy(std::span<const std::byte> bytes) {
    const auto room = take(bytes.size());
    std::ranges::copy(bytes, room.begin());
    return room;
}

std::span<const std::byte> Scratch::without(std::span<const std::byte> items,
                                            std::size_t item_bytes, Places places) {
    if (places.empty()) {
        return items;
    }
    const auto kept = take(items.size() - places.size() * item_bytes);
    auto next = kept.begin();
    for_each_kept(items.size() / item_bytes, places, [&](std::size_t index) {
        next = std::ranges::copy(items.subspan(index * item_bytes, item_bytes), next).out;
    });
    return kept;
}

std::span<const Entity> Scratch::without(std::span<const Entity> entities, Places places) {
    const auto kept = without(std::as_bytes(entities), sizeof(Entity), places);
    return {reinterpret_cast<const Entity*>(kept.data()), kept.size() / sizeof(Entity)};
}

world::Values Scratch::without(world::Values values, Places places) {
    values.capacities = without(values.capacities, places);
    if (values.uniform || places.empty()) {
        return values;
    }
    if (values.offsets.empty()) {
        values.data = without(values.data, values.size, places);
        return values;
    }
    const auto data = take(values.data.size());
    const auto offsets = take(values.offsets.bytes.size() - places.size_bytes());
    std::uint32_t end = 0;
    std::byte* next = offsets.data();
    store(next, end);
    for_each_kept(values.offsets.size() - 1, places, [&](std::size_t index) {
        std::ranges::copy(values[index], data.begin() + end);
        end += static_cast<std::uint32_t>(values[index].size());
        store(next += sizeof end, end);
    });
    values.data = data.first(end);
    values.offsets = {offsets};
    return values;
}

}  // namespace ecsd::records
