#include "watch/updates/last_values.hpp"

#include <algorithm>

#include "base/raw_bytes.hpp"

namespace ecsd::watch {

LastValues LastValues::of(const world::World& world, const View& view, std::uint32_t slot,
                          ComponentId component) {
    LastValues values;
    values.add(world, view, slot, component);
    return values;
}

LastValues LastValues::of(const world::World& world, const View& view, std::uint32_t slot) {
    LastValues values;
    world.for_each_component(slot, [&](ComponentId component) {
        if (view.shows(component)) {
            values.add(world, view, slot, component);
        }
    });
    if (view.selection.names) {
        values.add({name_entry, 0, 0, std::as_bytes(std::span{world.names().of(slot)})});
    }
    return values;
}

void LastValues::add(const world::World& world, const View& view, std::uint32_t slot,
                     ComponentId component) {
    const auto& shape = world.shape(component);
    const std::byte* cell = world.cell(slot, component);
    if (!shape.is_variable()) {
        add({component, 0, 0, {cell, shape.cell_bytes}});
        return;
    }
    const auto elements = world.collections().elements(shape, cell);
    const auto* range = view.selection.range_of(component);
    const auto [first, count] =
        (range != nullptr ? *range : commands::ElementRange{}).within(elements.size());
    elements.read(first, count,
                  extend({component, world::CollectionStore::length_of(shape, cell),
                          elements.size(), count * shape.element_bytes}));
}

void LastValues::add(const Entry& entry) {
    std::ranges::copy(entry.bytes, extend({entry.component, entry.capacity, entry.size,
                                           static_cast<std::uint32_t>(entry.bytes.size())}));
}

std::byte* LastValues::extend(const Header& header) {
    const auto start = bytes_.size();
    bytes_.resize(start + sizeof header + header.byte_count);
    store(&bytes_[start], header);
    return bytes_.data() + start + sizeof header;
}

void LastValues::fill_from(const LastValues& older) {
    std::vector<Entry> own;
    entries(own);
    std::vector<Entry> theirs;
    older.entries(theirs);
    for (const Entry& entry : theirs) {
        if (!std::ranges::binary_search(own, entry.component, {}, &Entry::component)) {
            add(entry);
        }
    }
}

void LastValues::entries(std::vector<Entry>& out) const {
    const auto first = std::ssize(out);
    for (std::span rest{bytes_}; !rest.empty();) {
        const auto header = load<Header>(rest.data());
        out.push_back({header.component, header.capacity, header.size,
                       rest.subspan(sizeof header, header.byte_count)});
        rest = rest.subspan(sizeof header + header.byte_count);
    }
    std::ranges::sort(out.begin() + first, out.end(), {}, &Entry::component);
}

}  // namespace ecsd::watch
