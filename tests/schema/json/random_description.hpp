#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "base/raw_bytes.hpp"
#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::test {

/// Makes valid descriptions that use every kind of field. A struct may hold earlier ones.
class RandomDescriptions {
public:
    explicit RandomDescriptions(Random& random) : random_(random) {}

    Component component() {
        static constexpr std::uint32_t largest_held_bytes = 200;
        Component result{.name = next_name("S"), .sparse = random_.one_in(4)};
        if (random_.one_in(8)) {
            return result;
        }
        std::vector<Field> fields(1 + random_.below(random_.one_in(8) ? 40U : 5U));
        for (std::size_t i = 0; i < fields.size(); ++i) {
            fields[i] = field();
            fields[i].name = "f" + std::to_string(i);
        }
        result.kind = ComponentKind::value;
        result.layout = make_struct(result.name, std::move(fields), random_.one_in(6) ? 16 : 1);
        if (result.size() <= largest_held_bytes) {
            structs_.push_back(result.layout);
        }
        return result;
    }

    /// Writes a value that a server could hold, and leaves the padding alone.
    void fill(const Field& field, std::byte* bytes) {
        for (std::size_t i = 0; i < std::max(field.length, 1U); ++i) {
            fill_element(field, bytes + i * field.element_size());
        }
    }

private:
    std::string next_name(const char* prefix) {
        static constexpr const char* namespaces[] = {"", "a.", "a.b.", "c."};
        return std::string(random_.pick(namespaces)) + prefix + std::to_string(names_++);
    }

    Field field() {
        Field result{.type = static_cast<FieldType>(random_.below(12)),
                     .length = random_.one_in(4) ? 1 + random_.below(3U) : 0};
        if (!structs_.empty() && random_.one_in(4)) {
            result.type = FieldType::structure;
            result.structure = random_.pick(structs_);
        } else if (is_integer(result.type) && random_.one_in(3)) {
            result.enumeration = enumeration(result.type);
        }
        return result;
    }

    std::shared_ptr<const EnumType> enumeration(FieldType underlying) {
        EnumType type{next_name("E"), underlying, random_.one_in(2)};
        const auto add = [&](std::int64_t value) {
            if (enum_value_of(type, value) == nullptr) {
                type.values.push_back({"V" + std::to_string(type.values.size()), value});
                std::ranges::sort(type.values, [&](const auto& left, const auto& right) {
                    return enum_value_less(type, left.value, right.value);
                });
            }
        };
        add(type.bit_flags ? 1 : 0);
        for (auto more = random_.below(24); more > 0; --more) {
            visit_number(underlying, [&]<class T>(T) {
                add(type.bit_flags ? std::int64_t{1} << random_.below(sizeof(T) * 8 - 1)
                                   : static_cast<std::int64_t>(static_cast<T>(random_.bits())));
            });
        }
        return std::make_shared<const EnumType>(std::move(type));
    }

    void fill_element(const Field& field, std::byte* bytes) {
        if (field.structure) {
            for (const auto& inner : field.structure->fields) {
                fill(inner, bytes + inner.offset);
            }
        } else if (field.type == FieldType::handle) {
            const Entity live{random_.below(1000U), random_.below(1000U) | 1U};
            store(bytes, random_.one_in(3) ? Entity{} : live);
        } else if (field.type == FieldType::boolean) {
            store(bytes, random_.one_in(2));
        } else if (field.enumeration) {
            auto value = random_.one_in(5) ? 0 : random_.pick(field.enumeration->values).value;
            if (field.enumeration->bit_flags && random_.one_in(2)) {
                value |= random_.pick(field.enumeration->values).value;
            }
            visit_number(field.type, [&]<class T>(T) { store(bytes, static_cast<T>(value)); });
        } else {
            visit_number(field.type, [&]<class T>(T) {
                const auto bits = random_.bits() >> (random_.one_in(4) ? random_.below(64) : 0);
                const auto value = load<T>(&bits);
                store(bytes, std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
            });
        }
    }

    Random& random_;
    std::vector<std::shared_ptr<const StructType>> structs_;
    std::size_t names_ = 0;
};

}  // namespace ecsd::test
