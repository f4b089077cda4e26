#include "query/execution/values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "query/execution/batch.hpp"
#include "query/kernels/magnitude.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

constexpr Marks only_zeros{};

/// The bits that are set in any of their sizes, where that of a negative `n` is `-n - 1`.
ECSD_VECTOR_CODE std::uint64_t sizes_of(const std::byte* integers, std::size_t count) noexcept {
    std::uint64_t sizes = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const auto number = load<std::int64_t>(integers + i * sizeof(std::int64_t));
        sizes |= static_cast<std::uint64_t>(number < 0 ? ~number : number);
    }
    return sizes;
}

}  // namespace

Values Values::make(Lane lane, std::size_t count, std::uint8_t width) {
    Values values{.lane = lane,
                  .width = width,
                  .step = bytes_of(lane),
                  .part_step = width > 1 ? count * bytes_of(lane) : 0};
    values.storage = std::make_unique_for_overwrite<std::byte[]>(count * width * bytes_of(lane));
    values.data = values.storage.get();
    return values;
}

Values Values::absent(std::uint8_t width) {
    return {.width = width,
            .data = reinterpret_cast<const std::byte*>(only_zeros.data()),
            .present = only_zeros.data()};
}

Values Values::of_constants(Type type, const Bits* first, std::size_t count, std::uint8_t width,
                            bool is_shared) {
    Values values{.lane = type == Type::float32   ? Lane::float32
                          : type == Type::float64 ? Lane::float64
                          : type == Type::truth   ? Lane::truth
                                                  : Lane::int64,
                  .width = width,
                  .data = reinterpret_cast<const std::byte*>(first),
                  .step = is_shared ? 0 : width * sizeof(Bits),
                  .part_step = width > 1 ? sizeof(Bits) : 0};
    if (type == Type::integer) {
        values.magnitude = 0;
        for (std::size_t i = 0; i < (is_shared ? 1 : count) * width; ++i) {
            values.magnitude = std::max(values.magnitude, magnitude_of(load<Int128>(first + i)));
        }
        values.lane = values.magnitude > 64 ? Lane::int128 : Lane::int64;
    }
    return values;
}

void Values::measure(std::size_t count) {
    if (lane == Lane::int64 && magnitude == 64 && width == 1 && step == sizeof(std::int64_t)) {
        magnitude = static_cast<unsigned>(std::bit_width(sizes_of(data, count))) + 1;
    }
}

std::uint8_t* Values::make_presence(std::size_t count) {
    presence = std::make_unique_for_overwrite<std::uint8_t[]>(count);
    present = presence.get();
    return presence.get();
}

void Values::inherit_absence(Values& operand, std::size_t count) {
    if (operand.present == nullptr) {
        return;
    }
    if (present == nullptr) {
        present = operand.present;
        presence = std::move(operand.presence);
        return;
    }
    if (const auto* viewed = present; !presence) {
        std::memcpy(make_presence(count), viewed, count);
    }
    keep_marks(presence.get(), operand.present, count);
}

Values converted(Values values, Lane lane, std::size_t count) {
    if (values.lane == lane) {
        return values;
    }
    const auto from = values.lane == Lane::truth   ? FieldType::uint8
                      : values.lane == Lane::int64 ? FieldType::int64
                                                   : FieldType::float32;
    const auto rows = values.step == 0 ? 1 : count;
    const Kernel kernel = load_kernel(best_instructions(), lane, from);
    Values result = Values::make(lane, rows, values.width);
    for (std::size_t part = 0; part < values.width; ++part) {
        kernel(
            {result.own_part(part), values.part(part), nullptr, result.step, values.step, 0, rows});
    }
    result.step = values.step == 0 ? 0 : result.step;
    result.magnitude = values.lane == Lane::truth ? 1 : values.magnitude;
    result.inherit_absence(values, count);
    return result;
}

Values as_marks(Values truths, std::size_t count) {
    Values marks;
    if (truths.storage && truths.step == 1) {
        marks = {.data = truths.data, .step = 1, .storage = std::move(truths.storage)};
    } else {
        marks = Values::make(Lane::truth, count);
        for (std::size_t i = 0; i < count; ++i) {
            marks.own_marks()[i] = truths.at<std::uint8_t>(i) != 0 ? 1 : 0;
        }
    }
    keep_marks(marks.own_marks(), truths.present, count);
    return marks;
}

Values picked(const Values& values, const std::uint32_t* rows, std::size_t count) {
    Values result = Values::make(values.lane, count, values.width);
    result.magnitude = values.magnitude;
    for (std::size_t part = 0; part < values.width; ++part) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(result.own_part(part) + i * result.step,
                        values.part(part) + rows[i] * values.step, result.step);
        }
    }
    if (values.present != nullptr) {
        std::transform(rows, rows + count, result.make_presence(count),
                       [&](std::uint32_t row) { return values.present[row]; });
    }
    return result;
}

}  // namespace ecsd::query
