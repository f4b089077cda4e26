#include "canonical/value_rules.hpp"

#include <cstring>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd {

ValueRules::ValueRules(const Field& field) : value_bytes_(field.size()) {
    add(field, 0);
}

void ValueRules::add(const Field& field, std::uint32_t offset) {
    if (field.structure) {
        for (std::uint32_t at = 0; at < field.size(); at += field.structure->size) {
            add(*field.structure, offset + at);
        }
    } else if (field.enumeration) {
        rules_.push_back({Rule::Kind::enumeration, offset, field.size(), field.enumeration.get()});
    } else if (field.type == FieldType::boolean) {
        rules_.push_back({Rule::Kind::boolean, offset, field.size()});
    } else if (field.type == FieldType::handle) {
        rules_.push_back({Rule::Kind::handle, offset, field.size()});
    }
}

void ValueRules::add(const StructType& type, std::uint32_t offset) {
    std::uint32_t end = 0;
    const auto pad_to = [&](std::uint32_t next) {
        if (next > end) {
            rules_.push_back({Rule::Kind::padding, offset + end, next - end});
        }
    };
    for (const auto& field : type.fields) {
        pad_to(field.offset);
        add(field, offset + field.offset);
        end = field.offset + field.size();
    }
    pad_to(type.size);
}

Result<void> ValueRules::apply(std::span<std::byte> values, std::span<const Entity> planned) const {
    for (std::size_t at = 0; at < values.size(); at += value_bytes_) {
        if (auto applied = apply_to_one(&values[at], planned); !applied) {
            return failure(applied.error().code, "value {}: {}", at / value_bytes_,
                           applied.error().message);
        }
    }
    return {};
}

Result<void> ValueRules::apply_to_one(std::byte* value, std::span<const Entity> planned) const {
    for (const Rule& rule : rules_) {
        ECSD_TRY(apply(rule, value + rule.offset, planned));
    }
    return {};
}

Result<void> ValueRules::apply(const Rule& rule, std::byte* bytes,
                               std::span<const Entity> planned) {
    std::byte* const end = bytes + rule.size;
    switch (rule.kind) {
        case Rule::Kind::padding:
            std::memset(bytes, 0, rule.size);
            break;
        case Rule::Kind::boolean:
            for (; bytes != end; ++bytes) {
                *bytes = *bytes != std::byte{0} ? std::byte{1} : std::byte{0};
            }
            break;
        case Rule::Kind::enumeration:
            for (const auto type = rule.enumeration->underlying; bytes != end;
                 bytes += visit_number(type, [](auto number) { return sizeof number; })) {
                if (const auto value = load_integer(type, bytes);
                    !enum_allows(*rule.enumeration, value)) {
                    return failure(ErrorCode::invalid_argument, "{} is not a value of {}", value,
                                   rule.enumeration->name);
                }
            }
            break;
        case Rule::Kind::handle:
            for (; bytes != end; bytes += sizeof(Entity)) {
                const auto entity = load<Entity>(bytes);
                if (is_pending(entity) && entity.slot >= planned.size()) {
                    return failure(ErrorCode::invalid_argument,
                                   "it refers to pending entity {}, but the request spawns {}",
                                   entity.slot, planned.size());
                }
                store(bytes, is_pending(entity) ? planned[entity.slot] : entity);
            }
            break;
    }
    return {};
}

}  // namespace ecsd
