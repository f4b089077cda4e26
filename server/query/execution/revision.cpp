#include "query/execution/revision.hpp"

#include <cstring>

namespace ecsd::query {

void Revision::cover(const Node& field) {
    const auto size = field.width * Field{.type = field.stored}.element_size();
    const bool is_alone = part_.size == 0 || (part_.offset == field.offset && part_.size == size);
    part_.offset = is_alone ? field.offset : 0;
    part_.size = is_alone ? size : cell_bytes_;
}

void Revision::catch_up(Entity entity, std::byte* cell) const {
    if (const auto* place = may_repeat_ ? places_.find(entity.slot) : nullptr) {
        std::memcpy(cell + part_.offset, &data_[*place], part_.size);
    }
}

void Revision::put(Entity entity, const std::byte* cell, const std::byte* stored) {
    const std::byte* const part = cell + part_.offset;
    if (const auto* place = may_repeat_ ? places_.find(entity.slot) : nullptr) {
        std::memcpy(&data_[*place], part, part_.size);
    } else if (std::memcmp(part, stored + part_.offset, part_.size) != 0) {
        if (may_repeat_) {
            places_[entity.slot] = data_.size();
        }
        entities_.push_back(entity);
        data_.insert(data_.end(), part, part + part_.size);
    }
}

world::Values Revision::values() const noexcept {
    world::Values values = part_;
    values.data = data_;
    return values;
}

}  // namespace ecsd::query
