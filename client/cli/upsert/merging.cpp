#include "cli/upsert/merging.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include "base/raw_bytes.hpp"
#include "json/value_writer.hpp"
#include "sheet/columns.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

bool gives(ValueBytes given, std::size_t offset, std::byte flag = ImportPlan::gives_content) {
    return (given[offset] & flag) != std::byte{};
}

/// As the server will.
void drop_oldest_of_ring(OwnedValue& value, const std::optional<ComponentValue>& old) {
    const Component& component = *value.component;
    if (!component.is(CollectionKind::array_ring) && !component.is(CollectionKind::fixed_ring)) {
        return;
    }
    const auto kept = value.capacity == 0 && old ? old->capacity : value.capacity;
    const auto room = std::size_t{kept != 0 ? kept : component.capacity} * component.element.size();
    if (value.bytes.size() > room) {
        value.bytes.erase(value.bytes.begin(),
                          value.bytes.end() - static_cast<std::ptrdiff_t>(room));
    }
}

}  // namespace

const std::vector<Field>& Scalars::of(const Component& component) {
    const auto [fields, added] = fields_.try_emplace(&component);
    if (added) {
        for (auto& column : sheet_columns(component)) {
            fields->push_back(*std::move(column.field));
        }
    }
    return *fields;
}

void keep_only_given(OwnedValue& value, ValueBytes given) {
    if (value.component->layout) {
        for (std::size_t offset = 0; offset < given.size(); ++offset) {
            value.bytes[offset] = gives(given, offset) ? value.bytes[offset] : std::byte{};
        }
        return;
    }
    if (!gives(given, 0)) {
        value.bytes.clear();
    }
    if (!gives(given, 0, ImportPlan::gives_capacity)) {
        value.capacity = 0;
    }
}

bool Merger::merge(OwnedValue& value, ValueBytes given, const std::optional<ComponentValue>& old) {
    if (value.component->layout) {
        return !old || merge_struct(value, given, old->bytes);
    }
    if (old && !gives(given, 0)) {
        value.bytes.assign(old->bytes.begin(), old->bytes.end());
    }
    drop_oldest_of_ring(value, old);
    return !old || (value.capacity != 0 && value.capacity != old->capacity) ||
           !is_same(value, *old);
}

bool Merger::is_whole(const Component& component, ValueBytes given) {
    if (!component.layout) {
        return !component.is_variable() || gives(given, 0);
    }
    return std::ranges::all_of(scalars_.of(component),
                               [&](const Field& scalar) { return gives(given, scalar.offset); });
}

bool Merger::merge_struct(OwnedValue& value, ValueBytes given, ValueBytes old) {
    bool differs = false;
    for (const Field& scalar : scalars_.of(*value.component)) {
        const auto had = bytes_of(scalar, old);
        if (gives(given, scalar.offset) && !is_same(scalar, bytes_of(scalar, value.bytes), had)) {
            differs = true;
        } else {
            std::ranges::copy(had, value.bytes.begin() + scalar.offset);
        }
    }
    return differs;
}

bool Merger::is_same(const Field& scalar, ValueBytes value, ValueBytes old) const {
    if (as_text(value) == as_text(old)) {
        return true;
    }
    if (scalar.type == FieldType::handle) {
        return all_zeros(value) && stale_.contains(load<Entity>(old.data()));
    }
    return is_float(scalar.type) && std::isnan(load_exact(scalar.type, value.data())) &&
           std::isnan(load_exact(scalar.type, old.data()));
}

bool Merger::is_same(ComponentValue value, ComponentValue old) const {
    if (as_text(value.bytes) == as_text(old.bytes)) {
        return true;
    }
    const Component& component = *value.component;
    if (!component.document &&
        (component.kind == ComponentKind::text || value.bytes.size() != old.bytes.size())) {
        return false;
    }
    const auto json = json_text({&component, value.bytes});
    const auto is_alive = [this](Entity entity) { return !stale_.contains(entity); };
    return json == json_text({&component, old.bytes}) ||
           (!stale_.empty() && json == json_text({&component, old.bytes}, is_alive));
}

}  // namespace ecsd::cli
