#include "names.hpp"

#include <new>
#include <utility>

namespace ecsd::world {
namespace {

/// The map is rebuilt once it has this many bytes for each name, and is worth the trouble.
constexpr std::size_t spare_bytes_per_name = 512;
constexpr std::size_t least_spare_bytes = 65'536;

}  // namespace

void Names::give(std::uint32_t slot, Name name) {
    const std::string_view text = *name;
    const bool is_new = by_name_.try_emplace(text, slot).second;
    invariant(is_new && !by_slot_.contains(slot), "names and entities pair off");
    try {
        by_slot_.try_emplace(slot, std::move(name));
    } catch (...) {
        by_name_.erase(text);
        throw;
    }
    text_bytes_ += text.size();
}

Names::Name Names::take(std::uint32_t slot) noexcept {
    Name name = std::move(*by_slot_.find(slot));
    by_slot_.erase(slot);
    by_name_.erase(*name);
    text_bytes_ -= name->size();
    return name;
}

void Names::restore(std::uint32_t slot, std::uint32_t row, Name name) noexcept {
    give(slot, std::move(name));
    by_slot_.swap_positions(row, size() - 1);
}

void Names::release_spare() noexcept {
    by_slot_.shrink_to_fit();
    if (by_name_.memory_bytes() < least_spare_bytes + size() * spare_bytes_per_name) {
        return;
    }
    try {
        decltype(by_name_) smaller;
        smaller.reserve(size());
        for (const auto slot : slots()) {
            smaller.try_emplace(of(slot), slot);
        }
        by_name_ = std::move(smaller);
    } catch (const std::bad_alloc&) {
        return;  // The larger map still serves.
    }
}

std::size_t Names::memory_bytes() const noexcept {
    return by_slot_.memory_bytes() + by_name_.memory_bytes() + text_bytes_ +
           size() * sizeof(std::string);
}

}  // namespace ecsd::world
