#include "support/model/model_write.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document.hpp"
#include "support/model/model_components.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

bool is_allowed(const EnumType& type, std::int64_t number) {
    std::int64_t flags = 0;
    for (const auto& declared : type.values) {
        flags |= declared.value;
    }
    return type.bit_flags
               ? (number & ~flags) == 0
               : number == 0 || std::ranges::count(type.values, number, &EnumValue::value) > 0;
}

void normalise(const Field& leaf, const std::uint8_t* from, std::uint8_t* to,
               std::span<const Entity> planned) {
    std::memcpy(to, from, leaf.size());
    if (leaf.type == FieldType::boolean) {
        *to = *from != 0 ? 1 : 0;
    } else if (leaf.type == FieldType::handle && is_pending(load<Entity>(from))) {
        require(load<Entity>(from).slot < planned.size());
        store(to, planned[load<Entity>(from).slot]);
    } else if (leaf.enumeration) {
        require(is_allowed(*leaf.enumeration,
                           load_integer(leaf.type, reinterpret_cast<const std::byte*>(from))));
    }
}

/// `data` holds a whole number of values of the field.
Bytes normalised(const Field& field, const Bytes& data, std::span<const Entity> planned) {
    const auto leaves = leaves_of(field);
    const auto size = field.size();
    Bytes stored(data.size());
    for (std::size_t at = 0; at < stored.size(); at += size) {
        for (const auto& leaf : leaves) {
            normalise(leaf, &data[at + leaf.offset], &stored[at + leaf.offset], planned);
        }
    }
    return stored;
}

Bytes canonical(const Component& component, std::span<const std::uint8_t> bytes,
                std::span<const Entity> planned) {
    std::vector<std::byte> out;
    append_canonical(*component.document, std::as_bytes(bytes), planned, out).value();
    const auto* start = reinterpret_cast<const std::uint8_t*>(out.data());
    return {start, start + out.size()};
}

}  // namespace

void require(bool holds, ErrorCode code) {
    if (!holds) {
        throw Exception({code});
    }
}

void keep_newest(Bytes& elements, const Component& component, std::uint64_t count) {
    const auto size = component.element.size();
    if (elements.size() / size > count) {
        elements.erase(elements.begin(),
                       elements.end() - static_cast<std::ptrdiff_t>(count * size));
    }
}

Write::Write(const Component& component, Column column)
    : component_(&component),
      column_(std::move(column)),
      field_{.type = FieldType::structure, .structure = component.layout} {
    require(component.is_variable() || (column_.offsets.empty() && column_.capacities.empty()));
    if (is_field()) {
        const auto parts = parts_of(component);
        const auto part = std::ranges::find(parts, column_.field, &Field::name);
        require(part != parts.end());
        field_ = *part;
    }
}

void Write::fit(std::size_t count, std::span<const Entity> planned) {
    check_capacities(count);
    if (component_->is_variable()) {
        fit_variable(count, planned);
        return;
    }
    require(column_.data.size() == (is_uniform() ? 1 : count) * field_.size());
    column_.data = normalised(field_, column_.data, planned);
}

void Write::fit_elements(std::size_t count, std::span<const Entity> planned) {
    const auto size = component_->element.size();
    require(column_.offsets.empty() && column_.data.size() == (is_uniform() ? 1 : count) * size);
    for (std::uint32_t i = 0; !is_uniform() && i <= count; ++i) {
        column_.offsets.push_back(i * size);
    }
    fit(count, planned);
}

void Write::check_capacities(std::size_t count) const {
    const auto given = column_.capacities.size();
    require(given == 0 ||
            (component_->is(CollectionKind::array_ring) && (given == 1 || given == count)));
}

void Write::fit_variable(std::size_t count, std::span<const Entity> planned) {
    const auto& offsets = column_.offsets;
    require(is_uniform()
                ? offsets.empty()
                : offsets.size() == count + 1 && offsets.front() == 0 &&
                      std::ranges::is_sorted(offsets) && offsets.back() == column_.data.size());
    std::vector<Bytes> documents;
    for (std::size_t i = 0; i < (is_uniform() ? 1 : count); ++i) {
        const auto bytes = value(i);
        if (component_->kind == ComponentKind::text) {
            require(is_utf8({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
        } else if (component_->kind == ComponentKind::document) {
            documents.push_back(canonical(*component_, bytes, planned));
        } else {
            require(bytes.size() % component_->element.size() == 0);
        }
    }
    if (component_->kind == ComponentKind::collection) {
        column_.data = normalised(component_->element, column_.data, planned);
    } else if (component_->kind == ComponentKind::document) {
        column_ = is_uniform() ? uniform(column_.component, documents.front())
                               : column_of(column_.component, documents);
    }
}

std::span<const std::uint8_t> Write::value(std::size_t index) const {
    const std::span data{column_.data};
    if (is_uniform()) {
        return data;
    }
    const auto& offsets = column_.offsets;
    return component_->is_variable()
               ? data.subspan(offsets[index], offsets[index + 1] - offsets[index])
               : data.subspan(index * field_.size(), field_.size());
}

bool Write::overflows(std::size_t index) const {
    return component_->is(CollectionKind::fixed_list) &&
           value(index).size() / component_->element.size() > component_->capacity;
}

void Write::apply(Row& row, std::size_t index) const {
    auto& bytes = row.values[id()];
    const auto given = value(index);
    if (component_->is_variable()) {
        bytes.assign(given.begin(), given.end());
        bound_ring(row, index);
    } else {
        bytes.resize(component_->size());
        std::ranges::copy(given, bytes.begin() + field_.offset);
    }
}

void Write::bound_ring(Row& row, std::size_t index) const {
    if (component_->is(CollectionKind::fixed_ring)) {
        keep_newest(row.values.at(id()), *component_, component_->capacity);
    } else if (component_->is(CollectionKind::array_ring)) {
        auto& capacity = row.capacities.try_emplace(id(), component_->capacity).first->second;
        if (!column_.capacities.empty() && entry_for(column_.capacities, index) != 0) {
            capacity = entry_for(column_.capacities, index);
        }
        keep_newest(row.values.at(id()), *component_, capacity);
    }
}

}  // namespace ecsd::model
