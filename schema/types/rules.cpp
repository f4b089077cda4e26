#include "types/rules.hpp"

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>

#include <fmt/format.h>

#include "base/decimal.hpp"
#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/attribute_table.hpp"
#include "types/description.hpp"

namespace ecsd {
namespace {

constexpr std::array<std::string_view, 4> policy_words{"despawn", "remove", "clear", "refuse"};

constexpr std::array rule_attributes{relation_attribute, unique_attribute, index_attribute,
                                     min_attribute, max_attribute};

/// Null if it has none.
const char* first_rule_attribute(const Field& field) {
    const auto* found = std::ranges::find_if(
        rule_attributes, [&](const char* name) { return field.attributes.contains(name); });
    return found != rule_attributes.end() ? *found : nullptr;
}

Error cannot_keep(std::string_view path, const Field& field, std::string_view place) {
    return failure(ErrorCode::invalid_argument,
                   "{} has ({}), which the server cannot keep in {}; there, use a type without it",
                   path, first_rule_attribute(field), place);
}

template <class T>
Result<T> read_number(FieldType type, std::string_view text) {
    auto rest = trimmed(text);
    if constexpr (std::floating_point<T>) {
        if (const auto number = take_decimal<T>(rest); number && rest.empty()) {
            return *number;
        }
    } else if (T number = 0; parse_whole(rest, number)) {
        return number;
    }
    return failure(ErrorCode::invalid_argument, "{} is not a number of the type {}",
                   in_quotes(text), schema_name(type));
}

Exact read_bound(const Field& field, std::string_view text) {
    return visit_number(field.type, [&]<class T>(T) {
        return static_cast<Exact>(*read_number<T>(field.type, text));
    });
}

Result<Rule> read_rule(std::string path, ComponentKind kind, const Field& field) {
    const Attributes& attributes = field.attributes;
    Rule rule{.path = std::move(path),
              .kind = kind,
              .field = field,
              .is_unique = attributes.contains(unique_attribute),
              .is_ordered = attributes.contains(index_attribute)};
    if (const auto found = attributes.find(relation_attribute); found != attributes.end()) {
        rule.policy = *read_policy(found->second);
    }
    for (auto [name, bound] : {std::pair{min_attribute, &rule.min}, {max_attribute, &rule.max}}) {
        if (const auto found = attributes.find(name); found != attributes.end()) {
            *bound = read_bound(field, found->second);
        }
    }
    if (rule.min && rule.max && *rule.min > *rule.max) {
        return failure(ErrorCode::invalid_argument, "{} has ({}) above its ({})", rule.path,
                       min_attribute, max_attribute);
    }
    return rule;
}

/// `base` is where the struct starts in its component. `path` is the struct's, and is put back.
Result<void> add_rules(const StructType& type, std::string& path, std::uint32_t base,
                       bool is_in_array, std::vector<Rule>& rules) {
    const auto own_size = path.size();
    for (const Field& field : type.fields) {
        path.append(".").append(field.name);
        if (field.structure) {
            ECSD_TRY(add_rules(*field.structure, path, base + field.offset,
                               is_in_array || field.length != 0, rules));
        } else if (first_rule_attribute(field) != nullptr) {
            if (is_in_array) {
                return cannot_keep(path, field, "an array of structs");
            }
            if (rules.size() == max_ruled_fields) {
                return failure(ErrorCode::limit_exceeded,
                               "{}: at most {} fields of a component can have a relation, a key, "
                               "an index or a bound",
                               path, max_ruled_fields);
            }
            auto rule = read_rule(path, ComponentKind::value, field);
            ECSD_TRY(rule);
            rules.push_back(std::move(*rule));
            rules.back().field.offset += base;
        }
        path.resize(own_size);
    }
    return {};
}

/// For the types within a collection or a document.
Result<void> check_no_rules_within(const Component& component) {
    const auto place =
        fmt::format("the {} {}", component.document ? "document" : "collection", component.name);
    std::optional<Error> refusal;
    with_edited_fields(component, [&](std::string_view owner, Field& field) {
        const bool is_element = !component.document && owner == component.name;
        if (!refusal && !is_element && first_rule_attribute(field) != nullptr) {
            refusal = cannot_keep(fmt::format("{}.{}", owner, field.name), field, place);
        }
        return false;
    });
    return refusal ? Result<void>{*refusal} : Result<void>{};
}

Result<void> check_can_be_sampled(const Rules& rules) {
    for (const Rule& rule : rules.fields) {
        if (!rule.allows_sampling()) {
            return failure(ErrorCode::invalid_argument,
                           "{} has ({}), which a crash could break in a struct with ({}); move the "
                           "field to another component",
                           rule.path, rule.policy ? relation_attribute : unique_attribute,
                           sampled_attribute);
        }
    }
    return {};
}

}  // namespace

std::string_view to_string(Policy policy) {
    return policy_words.at(static_cast<std::size_t>(policy));
}

Result<Policy> read_policy(std::string_view word) {
    for (std::size_t i = 0; i < policy_words.size(); ++i) {
        if (equal_ignoring_case(trimmed(word), policy_words.at(i))) {
            return static_cast<Policy>(i);
        }
    }
    return failure(ErrorCode::invalid_argument,
                   "{} is not a policy; choose despawn, remove, clear or refuse", in_quotes(word));
}

const Rule* Rules::at(std::uint32_t offset) const {
    const auto found = std::ranges::find_if(fields, [&](const Rule& rule) {
        return offset >= rule.field.offset && offset < rule.field.offset + rule.field.size();
    });
    return found != fields.end() ? &*found : nullptr;
}

Result<Rules> rules_of(const Component& component) {
    Rules rules;
    if (component.layout) {
        std::string path = component.name;
        ECSD_TRY(add_rules(*component.layout, path, 0, false, rules.fields));
    } else if (component.is_variable()) {
        ECSD_TRY(check_no_rules_within(component));
    }
    if (first_rule_attribute(component.element) != nullptr) {
        rules.fields.push_back(*read_rule(component.name, component.kind, component.element));
    }
    if (const auto found = component.attributes.find(spatial_attribute);
        found != component.attributes.end()) {
        rules.axes = *read_axes(component, found->second);
    }
    if (const auto found = component.attributes.find(sampled_attribute);
        found != component.attributes.end()) {
        ECSD_TRY(check_can_be_sampled(rules));
        rules.sample_interval = *read_sample_interval(found->second);
    }
    return rules;
}

Result<std::string> bound_text(const Field& field, std::string_view text) {
    return visit_number(field.type, [&]<class T>(T) -> Result<std::string> {
        const auto number = read_number<T>(field.type, text);
        ECSD_TRY(number);
        // Adding zero turns -0 into 0.
        return fmt::to_string(*number + 0);
    });
}

Result<std::vector<Field>> read_axes(const Component& component, std::string_view text) {
    std::vector<Field> axes;
    for (const auto path : split(text, ", ")) {
        auto axis = follow_path(component, path);
        ECSD_TRY(axis);
        if (!is_number(*axis) || axis->length != 0) {
            return failure(ErrorCode::invalid_argument, "{} is not one number", axis->name);
        }
        if (std::ranges::count(axes, axis->offset, &Field::offset) > 0) {
            return failure(ErrorCode::invalid_argument, "{} is named twice", axis->name);
        }
        axes.push_back(std::move(*axis));
    }
    if (axes.size() < 2 || axes.size() > max_axes) {
        return failure(ErrorCode::invalid_argument, R"(name two or three fields, as in "x,z")");
    }
    std::ranges::sort(axes, {}, &Field::offset);
    return axes;
}

// Whoever writes 100 and means milliseconds must not lose 100 s to a crash.
Result<std::chrono::microseconds> read_sample_interval(std::string_view text) {
    auto interval = parse_duration(trimmed(text));
    if (!interval || !has_time_unit(text) || *interval < shortest_sample_interval ||
        *interval > longest_sample_interval) {
        return failure(ErrorCode::invalid_argument,
                       R"({} is not a time from {}ms to {}h with its unit, such as "1s")",
                       in_quotes(text), shortest_sample_interval.count(),
                       longest_sample_interval.count());
    }
    return interval;
}

}  // namespace ecsd
