#include "cli/commands/partial_values.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "cli/terminal/wording.hpp"
#include "json/value_writer.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

using Effect = ValueOperand::Effect;
using Values = std::span<const ValueOperand>;

/// Advice that would be longer is given in words.
constexpr std::size_t max_advice_bytes = 400;

const std::byte* bytes_of(const ValueOperand& operand, const Field& part) {
    return operand.value.bytes.data() + (part.offset - operand.field.offset);
}

bool is_zero_value(const Field& leaf, const std::byte* bytes) {
    return is_float(leaf.type)
               ? visit_number(leaf.type, [&]<class T>(T) { return load<T>(bytes) == 0; })
               : all_zeros({bytes, leaf.size()});
}

bool covers(const Field& part, const Field& leaf) {
    return leaf.offset >= part.offset && leaf.offset < part.offset + part.size();
}

/// Whether both write parts of the same struct, or of the same element.
bool share_struct(const ValueOperand& one, const ValueOperand& other) {
    return one.value.component == other.value.component && one.effect == other.effect &&
           one.index == other.index;
}

/// The latest of these that writes `leaf` of the struct that `operand` writes.
const ValueOperand* last_to_write(Values earlier, const ValueOperand& operand, const Field& leaf) {
    const auto found =
        std::ranges::find_if(earlier.rbegin(), earlier.rend(), [&](const auto& other) {
            return share_struct(operand, other) && covers(other.field, leaf);
        });
    return found != earlier.rend() ? &*found : nullptr;
}

bool is_given_by(Values later, const ValueOperand& operand, const Field& leaf) {
    return std::ranges::any_of(later, [&](const ValueOperand& other) {
        return share_struct(operand, other) &&
               std::ranges::any_of(other.omissions.given,
                                   [&](const Field& part) { return covers(part, leaf); });
    });
}

/// What a value omits, and no other value of the command writes before it or gives after it.
std::vector<Field> omitted_from_stored(Values values, std::size_t place) {
    const ValueOperand& operand = values[place];
    auto leaves = operand.omissions.omitted;
    std::erase_if(leaves, [&](const Field& leaf) {
        return last_to_write(values.first(place), operand, leaf) != nullptr ||
               is_given_by(values.subspan(place + 1), operand, leaf);
    });
    return leaves;
}

std::string operand_name(const ValueOperand& operand, const Field& part) {
    const auto& component = brief_name(*operand.value.component);
    const auto whole = operand.effect == Effect::set_at
                           ? fmt::format("{}[{}]", component, operand.index)
                           : component;
    return part.name.empty() ? whole : fmt::format("{}.{}", whole, part.name);
}

/// As a shell takes it. A struct has no text, and so no quote of its own.
std::string shell_operand(std::string_view name, std::string_view json) {
    if (name.find('[') != std::string_view::npos) {
        return fmt::format("'{}={}'", name, json);
    }
    return json.find_first_of("{[\"") == std::string_view::npos
               ? fmt::format("{}={}", name, json)
               : fmt::format("{}='{}'", name, json);
}

/// A struct's fields can be set alone. An element's cannot, so it repeats those of `before`.
std::string keeping_operands(const ValueOperand& operand, const std::byte* before) {
    if (operand.effect == Effect::set_at) {
        auto merged = operand.value.bytes;
        for (const Field& leaf : operand.omissions.omitted) {
            std::copy_n(before + leaf.offset, leaf.size(), &merged[leaf.offset]);
        }
        return shell_operand(operand_name(operand, operand.field),
                             json_text(operand.field, merged.data()));
    }
    std::string operands;
    for (const Field& part : operand.omissions.given) {
        operands += operands.empty() ? "" : " ";
        operands +=
            shell_operand(operand_name(operand, part), json_text(part, bytes_of(operand, part)));
    }
    return operands;
}

/// `held` is the leaf's value before the operand applies, or null for that of a filter's match.
Error would_wipe(const ValueOperand& operand, const Field& leaf, const std::byte* held) {
    const auto advice = [](const std::string& operands, std::string_view in_words) {
        return operands.size() <= max_advice_bytes ? "write " + operands : std::string(in_words);
    };
    const auto name = operand_name(operand, operand.field);
    return failure(
        ErrorCode::invalid_argument,
        "the value of {} omits {}, which is {} and would become {}. To keep what it omits, {}. To "
        "overwrite that too, {}",
        name, operand_name(operand, leaf),
        held != nullptr ? json_text(leaf, held) : "not zero in some match",
        json_text(leaf, bytes_of(operand, leaf)),
        advice(keeping_operands(operand,
                                operand.effect == Effect::set_at ? held - leaf.offset : nullptr),
               operand.effect == Effect::set_at ? "repeat it" : "set each field alone"),
        advice(shell_operand(name, json_text(operand.field, operand.value.bytes.data())),
               fmt::format("put {} before it", shell_operand(name, "{}"))));
}

/// Has the batch expect that the struct or the element at `held` still has these leaves.
void expect_unchanged(const ValueOperand& operand, std::span<const Field> leaves,
                      const std::byte* held, Batch& batch, const Target& target) {
    const Component& component = *operand.value.component;
    if (operand.effect == Effect::set_at) {
        const std::span element{held, held != nullptr ? operand.field.size() : 0};
        batch.expect_values(target, Column::all(component, element),
                            {{component, operand.index, 1}});
        return;
    }
    std::vector<Column> columns;
    for (const Field& leaf : leaves) {
        columns.push_back(Column::all(component, {held + leaf.offset, leaf.size()}, leaf.name));
    }
    batch.expect_values(target, std::move(columns));
}

/// The struct or the element that the operand writes into. Null if there is none.
const std::byte* struct_in(std::span<const std::byte> stored, const ValueOperand& operand) {
    if (operand.effect == Effect::set) {
        return stored.empty() ? nullptr : stored.data();
    }
    const std::int64_t size = operand.field.size();
    const auto count = std::ssize(stored) / size;
    const auto index = operand.index < 0 ? operand.index + count : operand.index;
    return index >= 0 && index < count ? stored.data() + index * size : nullptr;
}

}  // namespace

Result<void> check_order_of_values(Values values) {
    for (std::size_t place = 0; place < values.size(); ++place) {
        const ValueOperand& operand = values[place];
        const auto earlier = values.first(place);
        const auto moves_elements = [&](const ValueOperand& other) {
            return other.value.component == operand.value.component &&
                   other.effect != operand.effect;
        };
        if (!operand.omissions.omitted.empty() && std::ranges::any_of(earlier, moves_elements)) {
            return failure(ErrorCode::invalid_argument,
                           "the value of {} omits {}. After another edit of {}, give every field",
                           operand_name(operand, operand.field),
                           operand.omissions.omitted.front().name,
                           brief_name(*operand.value.component));
        }
        for (const Field& leaf : operand.omissions.omitted) {
            const auto* writer = last_to_write(earlier, operand, leaf);
            const auto* held = writer != nullptr ? bytes_of(*writer, leaf) : nullptr;
            if (held != nullptr && !is_zero_value(leaf, held) &&
                !std::equal(held, held + leaf.size(), bytes_of(operand, leaf)) &&
                !is_given_by(values.subspan(place + 1), operand, leaf)) {
                return would_wipe(operand, leaf, held);
            }
        }
    }
    return {};
}

Selection selection_for_guard(Values values) {
    Selection selection;
    std::vector<const Component*> selected;
    for (const ValueOperand& operand : values) {
        const Component* component = operand.value.component;
        if (!operand.omissions.omitted.empty() &&
            std::ranges::find(selected, component) == selected.end()) {
            selected.push_back(component);
            selection.optional.emplace_back(*component);
        }
    }
    return selection;
}

Result<void> guard_omitted_fields(Values values, const Chunk& stored, Batch& batch,
                                  const Target& target) {
    for (std::size_t place = 0; place < values.size(); ++place) {
        const ValueOperand& operand = values[place];
        const auto leaves = omitted_from_stored(values, place);
        if (leaves.empty()) {
            continue;
        }
        const Component& component = *operand.value.component;
        const auto column = std::ranges::find(stored.columns, component.id, &RawColumn::id);
        if (column == stored.columns.end()) {
            return failure(ErrorCode::schema_changed, "{} has been migrated", component.name);
        }
        const auto bytes = column->has(0) ? (*column)[0] : std::span<std::byte>{};
        const auto* held = struct_in(bytes, operand);
        for (const Field& leaf : leaves) {
            if (held != nullptr && !is_zero_value(leaf, held + leaf.offset)) {
                return would_wipe(operand, leaf, held + leaf.offset);
            }
        }
        if (column->has(0)) {
            expect_unchanged(operand, leaves, held, batch, target);
        } else {
            batch.expect(target, {.without = {component}});
        }
    }
    return {};
}

Result<std::vector<FieldGuard>> guard_matches(Values values, Batch& batch, const Filter& filter) {
    std::vector<FieldGuard> guards;
    for (std::size_t place = 0; place < values.size(); ++place) {
        const ValueOperand& operand = values[place];
        for (const Field& leaf : omitted_from_stored(values, place)) {
            if (operand.effect == Effect::set_at) {
                return failure(ErrorCode::invalid_argument,
                               "the value of {} omits {}. With a filter, give every field",
                               operand_name(operand, operand.field), leaf.name);
            }
            const auto* zero = leaf.type == FieldType::handle    ? "null"
                               : leaf.type == FieldType::boolean ? "false"
                                                                 : "0";
            // Unlike `==`, this passes an entity that lacks the component.
            const Filter is_zero{
                .where =
                    fmt::format("not {}.{} != {}", operand.value.component->name, leaf.name, zero)};
            guards.push_back({batch.expect(filter, is_zero).command(), &operand, leaf});
        }
    }
    return guards;
}

Error refusal_of(std::span<const FieldGuard> guards, const Error& error) {
    const auto guard = std::ranges::find_if(
        guards, [&](const FieldGuard& one) { return one.command == error.command; });
    return guard != guards.end() && error.code == ErrorCode::expectation_failed
               ? would_wipe(*guard->operand, guard->leaf, nullptr)
               : error;
}

}  // namespace ecsd::cli
