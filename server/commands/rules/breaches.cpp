#include "commands/rules/breaches.hpp"

#include <algorithm>
#include <cmath>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "commands/actions/references.hpp"
#include "types/attribute_table.hpp"

namespace ecsd::commands {
namespace {

std::string number_text(const Rule& rule, Exact number) {
    if (rule.field.type == FieldType::float32) {
        return fmt::to_string(static_cast<float>(number));
    }
    const bool is_whole =
        is_integer(rule.field.type) && std::abs(number) < 0x1p65L && number == std::trunc(number);
    return is_whole ? fmt::format("{:.0f}", number) : fmt::to_string(static_cast<double>(number));
}

}  // namespace

std::optional<Exact> first_out_of_bounds(const Rule& rule, const std::byte* cell) {
    const Field& field = rule.field;
    return visit_number(field.type, [&]<class T>(T) -> std::optional<Exact> {
        for (std::size_t i = 0; i < std::max(field.length, 1U); ++i) {
            const auto number = static_cast<Exact>(load<T>(cell + field.offset + i * sizeof(T)));
            if (!rule.allows(number)) {
                return number;
            }
        }
        return std::nullopt;
    });
}

std::string bound_phrase(const Rule& rule, Exact number) {
    const bool is_low = rule.min && (!rule.max || number < *rule.min);
    return fmt::format("{}, and must be at {} {} ({})", number_text(rule, number),
                       is_low ? "least" : "most", number_text(rule, is_low ? *rule.min : *rule.max),
                       is_low ? min_attribute : max_attribute);
}

Error out_of_bounds(const Context& context, const Rule& rule, Entity entity, Exact number) {
    return failure(ErrorCode::out_of_bounds, "{} of {} would be {}", rule.path,
                   entity_label(context, entity), bound_phrase(rule, number));
}

std::string key_text(const Rule& rule, std::span<const std::byte> value) {
    if (rule.kind == ComponentKind::text) {
        return in_quotes(as_text(value));
    }
    const std::byte* const field = &value[rule.field.offset];
    return rule.field.type == FieldType::handle ? to_string(load<Entity>(field))
                                                : scalar_text(rule.field, field);
}

}  // namespace ecsd::commands
