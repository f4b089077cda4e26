#include "canonical/key_order.hpp"

#include <algorithm>
#include <compare>
#include <numeric>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "canonical/value_rules.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

const Field* key_of(const StructType& type) {
    const auto found = std::ranges::find_if(
        type.fields, [](const Field& field) { return field.attributes.contains(key_attribute); });
    return found != type.fields.end() ? &*found : nullptr;
}

const TableField* key_of(const TableType& type) {
    const auto found = std::ranges::find_if(type.fields, [](const TableField& field) {
        return field.field.attributes.contains(key_attribute);
    });
    return found != type.fields.end() ? &*found : nullptr;
}

std::partial_ordering compare_keys(const Field& key, const std::byte* left, const std::byte* right);

std::partial_ordering compare_key_elements(const Field& key, const std::byte* left,
                                           const std::byte* right) {
    if (key.type == FieldType::handle) {
        return load<Entity>(left) <=> load<Entity>(right);
    }
    if (!key.structure) {
        return visit_number(key.type, [&]<class T>(T) -> std::partial_ordering {
            return load<T>(left) <=> load<T>(right);
        });
    }
    auto order = std::partial_ordering::equivalent;
    for (const Field& field : key.structure->fields) {
        if (std::is_eq(order)) {
            order = compare_keys(field, left + field.offset, right + field.offset);
        }
    }
    return order;
}

std::partial_ordering compare_keys(const Field& key, const std::byte* left,
                                   const std::byte* right) {
    auto order = std::partial_ordering::equivalent;
    for (std::size_t at = 0; std::is_eq(order) && at < key.size(); at += key.element_size()) {
        order = compare_key_elements(key, left + at, right + at);
    }
    return order;
}

template <class Less>
std::vector<std::uint32_t> sorted_places(std::size_t count, Less less) {
    std::vector<std::uint32_t> places(count);
    std::iota(places.begin(), places.end(), 0U);
    if (!std::ranges::is_sorted(places, less)) {
        std::ranges::sort(places, [&](std::uint32_t left, std::uint32_t right) {
            return left < right ? !less(right, left) : less(left, right);
        });
    }
    return places;
}

/// `key_at` gives the bytes of one element's key.
template <class KeyAt>
Result<std::vector<std::uint32_t>> order_of_values(const Field& key, std::size_t count,
                                                   KeyAt key_at) {
    for (std::size_t i = 0; i < count; ++i) {
        if (!std::is_eq(compare_keys(key, key_at(i), key_at(i)))) {
            return within_element(
                i, within_field({key}, document_fault(ErrorCode::invalid_argument,
                                                      "it is the key, so it cannot be NaN")));
        }
    }
    return sorted_places(count, [&](std::uint32_t left, std::uint32_t right) {
        return std::is_lt(compare_keys(key, key_at(left), key_at(right)));
    });
}

}  // namespace

bool has_keyed_vectors(const DocumentType& type) {
    const auto is_keyed = [&](const TableField& field) {
        if (!field.vector || field.deprecated) {
            return false;
        }
        return field.kind == TableField::Kind::table
                   ? key_of(type.tables[field.index]) != nullptr
                   : field.field.structure && key_of(*field.field.structure) != nullptr;
    };
    return std::ranges::any_of(type.tables, [&](const TableType& table) {
        return std::ranges::any_of(table.fields, is_keyed);
    });
}

Result<std::vector<std::uint32_t>> order_of_tables(const TableType& type,
                                                   std::span<const DocumentNode> tables,
                                                   std::span<const Entity> planned) {
    const TableField* key = tables.empty() ? nullptr : key_of(type);
    if (key == nullptr) {
        return std::vector<std::uint32_t>{};
    }
    const bool is_string = key->kind == TableField::Kind::string;
    std::vector<std::byte> absent = key->default_value;
    absent.resize(is_string ? absent.size() : key->field.size());
    std::vector<std::span<const std::byte>> keys;
    keys.reserve(tables.size());
    std::size_t key_bytes = 0;
    for (const DocumentNode& table : tables) {
        const auto found = std::ranges::find(table.children, key, &DocumentNode::field);
        keys.push_back(found != table.children.end() ? found->bytes : absent);
        key_bytes += keys.back().size();
    }
    // Shared offsets would let a small buffer take very long to sort.
    if (key_bytes > max_document_bytes) {
        return document_too_large();
    }
    if (is_string) {
        return sorted_places(keys.size(), [&](std::uint32_t left, std::uint32_t right) {
            return as_text(keys[left]) < as_text(keys[right]);
        });
    }
    // Keys are compared as they will be stored. The writer refuses those that break a rule.
    std::vector<std::byte> stored;
    if (const ValueRules rules(key->field); !rules.empty()) {
        stored.reserve(key_bytes);
        for (auto& bytes : keys) {
            stored.insert(stored.end(), bytes.begin(), bytes.end());
            const auto copy = std::span(stored).last(bytes.size());
            (void)rules.apply_to_one(copy.data(), planned);
            bytes = copy;
        }
    }
    return order_of_values(key->field, keys.size(), [&](std::size_t i) { return keys[i].data(); });
}

Result<void> sort_structs(const StructType& type, std::span<std::byte> structs) {
    const Field* key = key_of(type);
    if (key == nullptr) {
        return {};
    }
    const auto order = order_of_values(*key, structs.size() / type.size, [&](std::size_t i) {
        return &structs[i * type.size + key->offset];
    });
    ECSD_TRY(order);
    if (!std::ranges::is_sorted(*order)) {
        const std::vector given(structs.begin(), structs.end());
        for (std::size_t i = 0; i < order->size(); ++i) {
            std::copy_n(&given[std::size_t{(*order)[i]} * type.size], type.size,
                        &structs[i * type.size]);
        }
    }
    return {};
}

}  // namespace ecsd
