#include "query/execution/revision.hpp"

#include <cstring>

#include "world/scattered_rows.hpp"

namespace ecsd::query {

void Revision::cover(const Node& field) {
    const auto size = field.width * Field{.type = field.stored}.element_size();
    const bool is_alone = part_.size == 0 || (part_.offset == field.offset && part_.size == size);
    part_.offset = is_alone ? field.offset : 0;
    part_.size = is_alone ? size : cell_bytes_;
}

void Revision::catch_up(std::span<const Entity> entities, std::byte* cells) const {
    for (std::size_t i = 0; may_repeat_ && i < entities.size(); ++i) {
        if (const auto* place = places_.find(entities[i].slot)) {
            std::memcpy(cells + i * cell_bytes_ + part_.offset, &data_[*place], part_.size);
        }
    }
}

void Revision::put(std::span<const Entity> entities, const std::byte* cells,
                   const std::byte* const* stored) {
    auto end = data_.size();
    data_.resize(end + entities.size() * part_.size);
    world::with_known_size(part_.size, [&](auto size) {
        for (std::size_t i = 0; i < entities.size(); ++i) {
            const std::byte* const part = cells + i * cell_bytes_ + part_.offset;
            if (stored[i] == nullptr) {
                continue;
            }
            if (const auto* place = may_repeat_ ? places_.find(entities[i].slot) : nullptr) {
                std::memcpy(&data_[*place], part, size);
            } else if (std::memcmp(part, stored[i] + part_.offset, size) != 0) {
                if (may_repeat_) {
                    places_[entities[i].slot] = end;
                }
                entities_.push_back(entities[i]);
                std::memcpy(&data_[end], part, size);
                end += size;
            }
        }
    });
    data_.resize(end);
}

void Revision::reserve(std::size_t count) {
    entities_.reserve(count);
    data_.reserve(count * part_.size);
}

world::Values Revision::values() const noexcept {
    world::Values values = part_;
    values.data = data_;
    return values;
}

}  // namespace ecsd::query
