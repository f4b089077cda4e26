#include "world/indexes/indexes.hpp"

#include <algorithm>
#include <new>

#include "world/world.hpp"

namespace ecsd::world {

bool Indexes::is_bulk_change(ComponentId component, std::size_t changed) const noexcept {
    constexpr std::size_t always_few = 64;
    // Building an index costs about a sixteenth as much for each entity as changing it does.
    return changed > always_few && changed - always_few > world_.count(component) / 16;
}

Index* Indexes::find(ComponentId component, std::uint32_t place) const noexcept {
    if (const auto* all = built_.find(component)) {
        const auto found = std::ranges::find(*all, place, &Built::place);
        return found != all->end() ? found->index.get() : nullptr;
    }
    return nullptr;
}

template <class Kind, class Source>
const Kind& Indexes::ready(ComponentId component, std::uint32_t place, const Source& source) {
    Index* index = find(component, place);
    if (index == nullptr) {
        auto& all = built_[component];
        all.push_back({place, std::make_unique<Kind>(world_, component, source)});
        return static_cast<const Kind&>(*all.back().index);
    }
    try {
        index->refresh();
    } catch (...) {
        std::erase_if(built_[component], [&](const Built& built) { return built.place == place; });
        throw;
    }
    return static_cast<const Kind&>(*index);
}

const OrderedIndex& Indexes::ordered(ComponentId component, const Rule& rule) {
    return ready<OrderedIndex>(component, rule.field.offset, rule);
}

const SpatialIndex& Indexes::spatial(ComponentId component) {
    return ready<SpatialIndex>(component, spatial_place, world_.catalog().rules(component).axes);
}

void Indexes::refresh_ordered(ComponentId component) {
    for (const Rule& rule : world_.catalog().rules(component).fields) {
        if (rule.is_indexed()) {
            ordered(component, rule);
        }
    }
}

void Indexes::refresh_ordered() {
    for (const auto component : world_.catalog().ruled()) {
        refresh_ordered(component);
    }
}

/// An index that depends on the part goes unless `change(index)` returns true.
template <class Change>
void Indexes::change_or_drop(ComponentId component, CellPart part, Change change) noexcept {
    if (auto* all = built_.find(component)) {
        std::erase_if(*all, [&](const Built& built) {
            try {
                return built.index->depends_on(part) && !change(*built.index);
            } catch (const std::bad_alloc&) {
                return true;
            }
        });
    }
}

void Indexes::forget(ComponentId component, CellPart part,
                     std::span<const std::uint32_t> slots) noexcept {
    change_or_drop(component, part, [&](Index& index) {
        if (is_bulk_change(component, index.forgotten() + slots.size())) {
            return false;
        }
        for (const auto slot : slots) {
            index.forget(slot);
        }
        return true;
    });
}

void Indexes::drop(ComponentId component, CellPart part) noexcept {
    change_or_drop(component, part, [](Index& /*index*/) { return false; });
}

void Indexes::splice(ComponentId component, std::uint32_t slot, std::span<const std::byte> removed,
                     std::span<const std::byte> added) noexcept {
    change_or_drop(component, {}, [&](Index& index) {
        static_cast<OrderedIndex&>(index).splice(slot, removed, added);
        return true;
    });
}

std::size_t Indexes::memory_bytes() const noexcept {
    std::size_t bytes = 0;
    for (const auto& [component, all] : built_) {
        for (const Built& built : all) {
            bytes += built.index->memory_bytes();
        }
    }
    return bytes;
}

void Indexes::validate() const {
    for (const auto& [component, all] : built_) {
        invariant(all.empty() || world_.catalog().contains(component),
                  "no index outlives its component");
        for (const Built& built : all) {
            built.index->validate();
        }
    }
}

}  // namespace ecsd::world
