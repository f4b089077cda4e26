#include "world/storage/elements.hpp"

namespace ecsd::world {

std::uint32_t Elements::find(const std::byte* element) const noexcept {
    std::uint32_t index = 0;
    while (index < size() && std::memcmp(at(index), element, element_bytes_) != 0) {
        ++index;
    }
    return index;
}

void Elements::move_up(std::uint32_t first, std::uint32_t distance) noexcept {
    for (auto end = *size_; end > first;) {
        const auto from_end = position(end - 1) + 1;
        const auto to_end = position(end - 1 + distance) + 1;
        const auto piece = std::min({end - first, from_end, to_end});
        std::memmove(address(to_end - piece), address(from_end - piece), bytes_of(piece));
        end -= piece;
    }
}

void Elements::move_down(std::uint32_t first, std::uint32_t distance) noexcept {
    while (first < *size_) {
        const auto from = position(first);
        const auto to = position(first - distance);
        const auto piece = std::min({*size_ - first, capacity_ - from, capacity_ - to});
        std::memmove(address(to), address(from), bytes_of(piece));
        first += piece;
    }
}

}  // namespace ecsd::world
