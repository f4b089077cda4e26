#include "world/storage/names.hpp"

#include <cstring>
#include <new>
#include <utility>

#include "world/storage/spare_room.hpp"

namespace ecsd::world {
namespace {

/// A transaction rebuilds the map once it has this many bytes for each name, which is cheap.
constexpr std::size_t spare_bytes_per_name = 512;
constexpr std::size_t least_spare_bytes = 65'536;

}  // namespace

void Names::give(std::uint32_t slot, std::string_view text) {
    invariant(!text.empty() && text.size() <= ChunkStore::max_block_bytes, "a name fits a block");
    const auto place = texts_.allocate(ChunkStore::block_size_for(text.size()));
    std::memcpy(place.data, text.data(), text.size());
    try {
        enter(slot, {place.data, place.chunk, static_cast<std::uint32_t>(text.size())});
    } catch (...) {
        texts_.free(place);
        throw;
    }
}

void Names::enter(std::uint32_t slot, Name name) {
    const bool is_new = by_name_.try_emplace(name.text(), slot).second;
    invariant(is_new && !by_slot_.contains(slot), "names and entities pair off");
    try {
        by_slot_.try_emplace(slot, name);
    } catch (...) {
        by_name_.erase(name.text());
        throw;
    }
}

Names::Name Names::take(std::uint32_t slot) noexcept {
    const Name name = *by_slot_.find(slot);
    by_slot_.erase(slot);
    by_name_.erase(name.text());
    return name;
}

void Names::restore(std::uint32_t slot, std::uint32_t row, Name name) noexcept {
    enter(slot, name);
    by_slot_.swap_positions(row, size() - 1);
}

void Names::release_spare() noexcept {
    by_slot_.shrink_to_fit();
    if (by_name_.memory_bytes() < least_spare_bytes + size() * spare_bytes_per_name) {
        return;
    }
    try {
        by_name_.shrink_to_fit();
    } catch (const std::bad_alloc&) {
        return;  // The larger map still serves.
    }
}

std::size_t Names::memory_bytes() const noexcept {
    return texts_.memory_bytes() + by_slot_.memory_bytes() + by_name_.memory_bytes();
}

// A map that has just doubled is three eighths full.
bool Names::has_loose_map() const noexcept {
    return by_name_.capacity() > 3 * size();
}

std::size_t Names::spare_bytes() const noexcept {
    return texts_.spare_bytes() + spare_bytes_of(by_slot_) +
           (has_loose_map() ? by_name_.memory_bytes() / 2 : 0);
}

std::size_t Names::compact(std::uint32_t slot) noexcept {
    Name* const name = by_slot_.find(slot);
    const auto place =
        name != nullptr ? texts_.better_place({name->data, name->chunk}) : std::nullopt;
    if (!place) {
        return 0;
    }
    std::memcpy(place->data, name->data, name->size);
    by_name_.erase(name->text());
    discard(std::exchange(*name, {place->data, place->chunk, name->size}));
    by_name_.try_emplace(name->text(), slot);
    return name->size;
}

void Names::tighten() {
    tighten_set(by_slot_);
    if (has_loose_map()) {
        by_name_.shrink_to_fit();
    }
}

}  // namespace ecsd::world
