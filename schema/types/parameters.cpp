#include "types/parameters.hpp"

#include <algorithm>
#include <cstdint>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/field.hpp"
#include "wire/wire_view.hpp"
#include "wire/write_table.hpp"

namespace ecsd {
namespace {

std::size_t bytes_per_value(const Parameter& parameter) {
    return parameter.type == FieldType::handle
               ? sizeof(Entity)
               : visit_number(parameter.type, [](auto number) { return sizeof number; });
}

Result<void> check_parameter_values(const Parameter& parameter) {
    constexpr ErrorCode bad = ErrorCode::invalid_argument;
    const bool is_number =
        !parameter.is_text && (is_integer(parameter.type) || is_float(parameter.type));
    if (parameter.width != 1 && (!is_number || !parameter.is_list || parameter.width == 0 ||
                                 parameter.width > max_vector_width)) {
        return failure(bad, "a list can hold vectors of up to {} numbers, and no other lists",
                       max_vector_width);
    }
    if (parameter.is_text) {
        const auto& offsets = parameter.offsets;
        const bool covers = offsets.empty()
                                ? parameter.data.empty()
                                : offsets.front() == 0 && offsets.back() == parameter.data.size();
        if (parameter.is_list && (!covers || !std::ranges::is_sorted(offsets))) {
            return failure(bad, "its offsets do not rise from 0 to its {} bytes",
                           parameter.data.size());
        }
        return {};
    }
    if (!is_primitive(parameter.type) && parameter.type != FieldType::handle) {
        return failure(bad, "a parameter cannot be of type {}", static_cast<int>(parameter.type));
    }
    const auto bytes = bytes_per_value(parameter) * parameter.width;
    if (parameter.is_list ? parameter.data.size() % bytes != 0 : parameter.data.size() != bytes) {
        return failure(bad, "it has {} bytes, and a value takes {}", parameter.data.size(), bytes);
    }
    return {};
}

}  // namespace

Result<void> check_parameters(std::span<const Parameter> parameters) {
    if (parameters.size() > max_parameters) {
        return failure(ErrorCode::limit_exceeded, "a command has at most {} parameters",
                       max_parameters);
    }
    for (const Parameter& parameter : parameters) {
        const std::string& name = parameter.name;
        if (name.empty() || name.size() > max_identifier_bytes ||
            !std::ranges::all_of(name, is_name_character)) {
            return failure(ErrorCode::invalid_argument,
                           "{} cannot name a parameter; use letters, digits and _, with no $",
                           in_quotes(name));
        }
        if (find_parameter(parameters, name) != &parameter) {
            return failure(ErrorCode::invalid_argument, "the parameter ${} is given twice", name);
        }
        if (const auto checked = check_parameter_values(parameter); !checked) {
            return at_place("$" + name, checked.error());
        }
    }
    return {};
}

std::size_t value_count(const Parameter& parameter) {
    if (!parameter.is_list) {
        return 1;
    }
    return parameter.is_text ? std::max<std::size_t>(parameter.offsets.size(), 1) - 1
                             : parameter.data.size() / bytes_per_value(parameter);
}

std::string_view value_at(const Parameter& parameter, std::size_t index) {
    const std::string_view data = parameter.data;
    if (!parameter.is_list) {
        return data;
    }
    if (parameter.is_text) {
        const auto& offsets = parameter.offsets;
        return data.substr(offsets[index], offsets[index + 1] - offsets[index]);
    }
    const auto bytes = bytes_per_value(parameter);
    return data.substr(index * bytes, bytes);
}

const Parameter* find_parameter(std::span<const Parameter> parameters, std::string_view name) {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found != parameters.end() ? &*found : nullptr;
}

flatbuffers::Offset<wire::Parameter> encode_parameter(flatbuffers::FlatBufferBuilder& builder,
                                                      const Parameter& parameter) {
    const auto name = builder.CreateString(parameter.name);
    const auto data = builder.CreateVector(
        reinterpret_cast<const std::uint8_t*>(parameter.data.data()), parameter.data.size());
    const auto offsets = parameter.offsets.empty() ? 0 : builder.CreateVector(parameter.offsets);
    const auto as_typed = parameter.as_typed ? builder.CreateString(*parameter.as_typed) : 0;
    return write_table<wire::CreateParameter>(
        builder, name, static_cast<wire::FieldType>(parameter.type), parameter.is_text,
        parameter.is_list, parameter.width, data, offsets, as_typed);
}

Parameter decode_parameter(const wire::Parameter& table) {
    Parameter parameter;
    parameter.name.append(view(table.name()));
    parameter.type = static_cast<FieldType>(table.type());
    parameter.is_text = table.text();
    parameter.is_list = table.list();
    parameter.width = table.width();
    parameter.data.append(as_text(view(table.data())));
    if (const auto* offsets = table.offsets()) {
        parameter.offsets.assign(offsets->data(), offsets->data() + offsets->size());
    }
    if (table.as_typed() != nullptr) {
        parameter.as_typed = view(table.as_typed());
    }
    return parameter;
}

}  // namespace ecsd
