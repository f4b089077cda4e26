#include <algorithm>
#include <utility>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "types/field.hpp"

namespace ecsd {
namespace {

std::uint32_t round_up(std::uint32_t size, std::uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

}  // namespace

std::uint32_t Field::element_size() const {
    switch (type) {
        case FieldType::handle:
            return sizeof(Entity);
        case FieldType::structure:
            return structure ? structure->size : 0;
        default:
            return visit_number(type, [](auto number) { return std::uint32_t{sizeof number}; });
    }
}

std::uint32_t Field::alignment() const {
    switch (type) {
        case FieldType::handle:
            return alignof(Entity);
        case FieldType::structure:
            return structure ? std::max(structure->alignment, 1U) : 1;
        default:
            return element_size();
    }
}

std::shared_ptr<const StructType> make_struct(std::string name, std::vector<Field> fields,
                                              std::uint32_t alignment) {
    std::uint32_t size = 0;
    alignment = std::max(alignment, 1U);
    for (auto& field : fields) {
        field.offset = round_up(size, field.alignment());
        size = field.offset + field.size();
        alignment = std::max(alignment, field.alignment());
    }
    return std::make_shared<const StructType>(
        StructType{std::move(name), round_up(size, alignment), alignment, std::move(fields)});
}

}  // namespace ecsd
