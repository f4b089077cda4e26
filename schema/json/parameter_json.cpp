#include "json/parameter_json.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "json/json_object.hpp"
#include "json/json_parser.hpp"
#include "json/number_text.hpp"
#include "json/value_writer.hpp"
#include "types/parameters.hpp"

namespace ecsd {
namespace {

bool has_only_digits(JsonValue number) {
    return number.text().find_first_of(".eE") == std::string_view::npos;
}

/// Whether the type holds all of the numbers. `data` then has them.
bool pack_numbers(std::span<const JsonValue> numbers, FieldType type, std::string& data) {
    std::array<std::byte, 8> bytes{};
    data.clear();
    return std::ranges::all_of(numbers, [&](JsonValue number) {
        const auto fault = read_number(type, number.text(), bytes.data());
        data.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        return fault == NumberFault::none;
    });
}

bool pack_values(std::span<const JsonValue> values, Parameter& parameter) {
    const JsonKind kind = values.empty() ? JsonKind::number : values.front().kind();
    if (std::ranges::any_of(values, [&](JsonValue value) { return value.kind() != kind; })) {
        return false;
    }
    const auto pack_as = [&](FieldType type) {
        parameter.type = type;
        return pack_numbers(values, type, parameter.data);
    };
    switch (kind) {
        case JsonKind::number:
            return (std::ranges::all_of(values, has_only_digits) &&
                    (pack_as(FieldType::int64) || pack_as(FieldType::uint64))) ||
                   pack_as(FieldType::float64);
        case JsonKind::string:
            parameter.is_text = true;
            parameter.offsets = {0};
            for (const JsonValue value : values) {
                parameter.data += value.text();
                parameter.offsets.push_back(static_cast<std::uint32_t>(parameter.data.size()));
            }
            return true;
        case JsonKind::boolean:
            for (const JsonValue value : values) {
                parameter.data += value.text() == "true" ? '\1' : '\0';
            }
            return true;
        case JsonKind::null:
            parameter.type = FieldType::handle;
            parameter.data.resize(values.size() * sizeof(Entity));
            return true;
        default:
            return false;
    }
}

/// Nothing if no parameter can hold it, as with an object or a list of unlike values.
std::optional<Parameter> parameter_from(JsonValue json) {
    Parameter parameter;
    parameter.is_list = json.kind() == JsonKind::array;
    std::vector<JsonValue> values;
    if (!parameter.is_list) {
        values.push_back(json);
    }
    const bool has_vectors = json.size() > 0 && json.begin().kind() == JsonKind::array;
    parameter.width = has_vectors ? static_cast<std::uint32_t>(json.begin().size()) : 1;
    for (const JsonValue item : json) {
        if (has_vectors ? item.size() != parameter.width : item.size() > 0) {
            return std::nullopt;
        }
        for (const JsonValue number : item) {
            values.push_back(number);
        }
        if (!has_vectors) {
            values.push_back(item);
        }
    }
    parameter.name = "value";
    const bool is_valid = pack_values(values, parameter) && check_parameters({&parameter, 1});
    return is_valid ? std::optional{std::move(parameter)} : std::nullopt;
}

void write_parameter_value(std::string& out, const Parameter& parameter, std::size_t index) {
    const auto bytes = value_at(parameter, index);
    if (parameter.is_text) {
        write_json_string(out, bytes);
    } else {
        write_json(out, Field{.type = parameter.type},
                   reinterpret_cast<const std::byte*>(bytes.data()));
    }
}

std::string parameter_json(const Parameter& parameter) {
    const bool has_vectors = parameter.width > 1;
    std::string out;
    for (std::size_t i = 0; i < value_count(parameter); ++i) {
        out += i > 0 ? "," : "";
        out += has_vectors && i % parameter.width == 0 ? "[" : "";
        write_parameter_value(out, parameter, i);
        out += has_vectors && (i + 1) % parameter.width == 0 ? "]" : "";
    }
    return parameter.is_list ? '[' + out + ']' : out;
}

}  // namespace

Result<Parameters> read_parameters(std::span<const std::string> typed) {
    Parameters parameters;
    for (const std::string_view text : typed) {
        const auto equals = text.find('=');
        if (equals == std::string_view::npos) {
            return failure(ErrorCode::invalid_argument, "expected NAME=VALUE, but found {}",
                           in_quotes(text));
        }
        const auto value = text.substr(equals + 1);
        const auto json = parse_json(value);
        auto read = json ? parameter_from(json->root()) : std::nullopt;
        if (read) {
            read->as_typed = value;
        }
        parameters.push_back(read ? std::move(*read) : Parameter("", value));
        parameters.back().name = text.substr(0, equals);
    }
    ECSD_TRY(check_parameters(parameters));
    return parameters;
}

std::string parameters_json(std::span<const Parameter> parameters) {
    JsonObject object;
    for (const Parameter& parameter : parameters) {
        object.json(parameter.name, parameter_json(parameter));
    }
    return object.finish();
}

}  // namespace ecsd
