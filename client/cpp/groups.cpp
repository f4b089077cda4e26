#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <ecsd/groups.hpp>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

std::size_t bytes_of_type(FieldType type) {
    return Field{.type = type}.element_size();
}

bool has_sign(FieldType type) {
    using enum FieldType;
    return type == int8 || type == int16 || type == int32 || type == int64;
}

bool widens_to(FieldType from, FieldType to) {
    const bool is_alike = (is_float(from) && is_float(to)) ||
                          (is_integer(from) && is_integer(to) && (has_sign(to) || !has_sign(from)));
    return from == to || (is_alike && bytes_of_type(from) < bytes_of_type(to));
}

}  // namespace

void GroupColumn::check_readable_as(std::optional<FieldType> wanted) const {
    const bool has_names = is_text || (enumeration && !enumeration->bit_flags);
    if (wanted ? is_text || !widens_to(type, *wanted) : !has_names) {
        throw std::invalid_argument(
            fmt::format("the column {} is of type {}, so it cannot be read as {}", in_quotes(name),
                        is_text ? "text" : type_name(Field{.type = type}),
                        wanted ? type_name(Field{.type = *wanted}) : "text"));
    }
}

std::string_view GroupColumn::bytes_at(std::size_t group) const {
    if (!has(group)) {
        throw std::out_of_range(fmt::format("{} is absent in group {}; read it as a std::optional",
                                            in_quotes(name), group));
    }
    const std::string_view all = data;
    return is_text ? all.substr(offsets[group], offsets[group + 1] - offsets[group])
                   : all.substr(group * bytes_of_type(type), bytes_of_type(type));
}

std::string_view GroupColumn::text_at(std::size_t group) const {
    if (is_text) {
        return bytes_at(group);
    }
    const auto& values = enumeration->values;
    const auto found = std::ranges::find(values, integer_at(group), &EnumValue::value);
    return found != values.end() ? std::string_view(found->name) : std::string_view();
}

double GroupColumn::float_at(std::size_t group) const {
    const auto* bytes = reinterpret_cast<const std::byte*>(bytes_at(group).data());
    return type == FieldType::float32 ? double{load<float>(bytes)} : load<double>(bytes);
}

std::int64_t GroupColumn::integer_at(std::size_t group) const {
    return load_integer(type, reinterpret_cast<const std::byte*>(bytes_at(group).data()));
}

const GroupColumn& Groups::operator[](std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &GroupColumn::name);
    if (found == columns.end()) {
        throw std::out_of_range(fmt::format("the groups have no column {}", in_quotes(name)));
    }
    return *found;
}

}  // namespace ecsd
