#include "migration/value_conversion.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

constexpr std::size_t batch_bytes = 16 * kibibyte;

template <class Size>
void copy_each(ValueBatch batch, Size size) {
    for (std::size_t i = 0; i < batch.count; ++i) {
        std::memcpy(batch.to + i * batch.to_stride, batch.from + i * batch.from_stride, size);
    }
}

/// A copy whose size the compiler knows is a move or two, and no call.
template <std::size_t... Sizes>
void copy_sized(const ValueBatch& batch, std::size_t size) {
    if (!((size == Sizes &&
           (copy_each(batch, std::integral_constant<std::size_t, Sizes>{}), true)) ||
          ...)) {
        copy_each(batch, size);
    }
}

void copy_run(const ValueBatch& batch, const ValueConversion::Run& run) {
    copy_sized<1, 2, 4, 8, 12, 16, 24>(batch.at(run.from, run.to), run.size);
}

std::optional<std::int64_t> namesake_of(const ValueConversion& conversion, std::int64_t value) {
    const EnumType& type = *conversion.from.enumeration;
    if (const auto* declared = enum_value_of(type, value)) {
        return conversion.namesakes[static_cast<std::size_t>(declared - type.values.data())];
    }
    return value == 0 ? std::optional{value} : std::nullopt;
}

void convert_enums(const ValueConversion& conversion, const ValueBatch& batch) {
    const bool flag_by_flag =
        conversion.from.enumeration->bit_flags && conversion.to.enumeration->bit_flags;
    const std::size_t size = conversion.to.size();
    for (std::size_t i = 0; i < batch.count; ++i) {
        auto rest = static_cast<std::uint64_t>(
            load_integer(conversion.from.type, batch.from + i * batch.from_stride));
        std::int64_t result = 0;
        do {
            const std::uint64_t piece = flag_by_flag ? rest & (~rest + 1) : rest;
            const auto found = namesake_of(conversion, static_cast<std::int64_t>(piece));
            result |= found.value_or(0);
            if (!found) {
                batch.loses[i] = 1;
            }
            rest ^= piece;
        } while (rest != 0);
        std::memcpy(batch.to + i * batch.to_stride, &result, size);
    }
}

void zero_undeclared(const Field& field, const ValueBatch& batch) {
    for (std::size_t i = 0; i < batch.count; ++i) {
        std::byte* const value = batch.to + i * batch.to_stride;
        if (!enum_allows(*field.enumeration, load_integer(field.type, value))) {
            std::memset(value, 0, field.size());
            batch.loses[i] = 1;
        }
    }
}

void run_batch(const ValueConversion& conversion, const ValueBatch& batch);

void run_part(const ValueConversion::Part& part, const ValueBatch& batch) {
    const std::size_t kept = part.kept();
    const std::size_t size = part.from->element_size();
    if (kept > 0 && part.element->kind != ValueConversion::Kind::copy) {
        for (std::size_t i = 0; i < kept; ++i) {
            run_batch(*part.element, batch.at(part.from->offset + i * size,
                                              part.to->offset + i * part.to->element_size()));
        }
    }
    const std::size_t dropped = part.from->size() - kept * size;
    const std::byte* const first = batch.from + part.from->offset + kept * size;
    for (std::size_t i = 0; dropped > 0 && i < batch.count; ++i) {
        if (!all_zeros({first + i * batch.from_stride, dropped})) {
            batch.loses[i] = 1;
        }
    }
}

/// The batch's target holds zeros.
void run_batch(const ValueConversion& conversion, const ValueBatch& batch) {
    switch (conversion.kind) {
        case ValueConversion::Kind::copy:
            copy_run(batch, {0, 0, conversion.to.size()});
            break;
        case ValueConversion::Kind::number:
            convert_numbers(conversion.from.type, conversion.to.type, batch);
            if (conversion.to.enumeration) {
                zero_undeclared(conversion.to, batch);
            }
            break;
        case ValueConversion::Kind::enumeration:
            convert_enums(conversion, batch);
            break;
        case ValueConversion::Kind::structure:
            for (const auto& run : conversion.copies) {
                copy_run(batch, run);
            }
            for (const auto& run : conversion.fills) {
                copy_run({conversion.initial.data(), 0, batch.to, batch.to_stride, batch.count},
                         run);
            }
            for (const auto& part : conversion.parts) {
                run_part(part, batch);
            }
            break;
    }
}

std::string loss_in(const ValueConversion& conversion, const std::byte* value);

std::string loss_in(const ValueConversion::Part& part, const std::byte* value) {
    const std::size_t size = part.from->element_size();
    for (std::size_t i = 0; i < std::max(part.from->length, 1U); ++i, value += size) {
        std::string loss;
        if (i < part.kept()) {
            loss = loss_in(*part.element, value);
        } else if (!all_zeros({value, size})) {
            loss = dropped_phrase(*part.from, value);
        }
        if (!loss.empty()) {
            return part.from->length == 0 ? loss : fmt::format("[{}]{}", i, loss);
        }
    }
    return {};
}

std::string loss_in(const ValueConversion& conversion, const std::byte* value) {
    if (!conversion.may_lose) {
        return {};
    }
    if (conversion.kind == ValueConversion::Kind::structure) {
        for (const auto& part : conversion.parts) {
            if (const auto loss = loss_in(part, value + part.from->offset); !loss.empty()) {
                return fmt::format(".{}{}", part.from->name, loss);
            }
        }
        return {};
    }
    std::array<std::byte, sizeof(double)> result{};
    std::uint8_t loses = 0;
    run_batch(conversion, {value, 0, result.data(), 0, 1, &loses});
    if (loses == 0) {
        return {};
    }
    const auto text = scalar_text(conversion.from, value);
    const auto type = type_name(conversion.to);
    if (conversion.to.enumeration) {
        return fmt::format(": {} is no value of {}", text, type);
    }
    return fmt::format(": {} does not fit {} {}", text, type == "int" ? "an" : "a", type);
}

}  // namespace

std::size_t ValueConversion::Part::kept() const {
    return to != nullptr ? std::max(std::min(from->length, to->length), 1U) : 0;
}

std::string ValueConversion::Part::loss(const std::byte* value) const {
    return loss_in(*this, value);
}

void ValueConversion::convert(const std::byte* source, std::byte* target,
                              std::span<std::uint8_t> loses) const {
    const std::size_t from_size = from.size();
    const std::size_t to_size = to.size();
    if (kind == Kind::copy) {
        std::copy_n(source, loses.size() * to_size, target);
        return;
    }
    const auto step = std::clamp<std::size_t>(batch_bytes / std::max(from_size, to_size), 16,
                                              ValueBatch::max_count);
    for (std::size_t i = 0; i < loses.size(); i += step) {
        const std::size_t count = std::min(step, loses.size() - i);
        std::memset(target + i * to_size, 0, count * to_size);
        run_batch(*this, {source + i * from_size, from_size, target + i * to_size, to_size, count,
                          &loses[i]});
    }
}

std::string ValueConversion::convert(std::span<const std::byte> source, std::byte* target,
                                     bool indexed, std::size_t first_index) const {
    const std::size_t size = from.size();
    const std::size_t count = source.size() / size;
    std::string loss;
    for (std::size_t start = 0; start < count; start += ValueBatch::max_count) {
        std::array<std::uint8_t, ValueBatch::max_count> flags{};
        const std::span loses(flags.data(), std::min(flags.size(), count - start));
        convert(&source[start * size], target + start * to.size(), loses);
        const auto first_lossy = std::ranges::find(loses, 1);
        if (loss.empty() && first_lossy != loses.end()) {
            const auto i = start + static_cast<std::size_t>(first_lossy - loses.begin());
            loss = loss_in(*this, &source[i * size]);
            loss.insert(0, indexed ? fmt::format("[{}]", first_index + i) : "");
        }
    }
    return loss;
}

std::string dropped_phrase(const Field& field, const std::byte* value) {
    return fmt::format(": {} is dropped",
                       is_primitive(field.type) ? scalar_text(field, value) : "its value");
}

}  // namespace ecsd
