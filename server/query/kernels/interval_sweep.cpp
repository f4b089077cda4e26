#include "query/kernels/interval_sweep.hpp"

#include <type_traits>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

template <class T, class Stride>
[[gnu::always_inline]] inline void sweep_numbers(const Interval& interval, const std::byte* first,
                                                 Stride stride, std::uint8_t* __restrict marks,
                                                 std::size_t count) noexcept {
    const auto low = load<T>(&interval.low);
    const auto high = load<T>(&interval.high);
    const unsigned outside = interval.outside ? 1 : 0;
    for (std::size_t i = 0; i < count; ++i) {
        const auto number = load<T>(first + i * stride);
        const auto inside = unsigned{number >= low} & unsigned{number <= high};
        marks[i] = static_cast<std::uint8_t>(inside ^ outside);
    }
}

/// A loop is vectorised only if its stride is a constant. These are the structs of up to four
/// numbers. With a larger one, the time goes on memory anyway.
template <class T, std::size_t Stride = 4 * sizeof(T)>
[[gnu::always_inline]] inline void sweep_by_stride(const Interval& interval, const std::byte* first,
                                                   std::size_t stride,
                                                   std::span<std::uint8_t> marks) noexcept {
    if constexpr (Stride == 0) {
        sweep_numbers<T>(interval, first, stride, marks.data(), marks.size());
    } else if (stride == Stride) {
        sweep_numbers<T>(interval, first, std::integral_constant<std::size_t, Stride>{},
                         marks.data(), marks.size());
    } else {
        sweep_by_stride<T, Stride - sizeof(T)>(interval, first, stride, marks);
    }
}

ECSD_VECTOR_CODE void sweep_words(FieldType type, const Interval& interval, const std::byte* first,
                                  std::size_t stride, std::span<std::uint8_t> marks) noexcept {
    if (type == FieldType::float32) {
        sweep_by_stride<float>(interval, first, stride, marks);
    } else if (type == FieldType::int32) {
        sweep_by_stride<std::int32_t>(interval, first, stride, marks);
    } else {
        sweep_by_stride<std::uint32_t>(interval, first, stride, marks);
    }
}

}  // namespace

void sweep_interval(FieldType type, const Interval& interval, const std::byte* first,
                    std::size_t stride, std::span<std::uint8_t> marks) noexcept {
    visit_number(type, [&]<class T>(T) {
        if constexpr (sizeof(T) == sizeof(std::uint32_t)) {
            sweep_words(type, interval, first, stride, marks);
        } else {
            sweep_numbers<T>(interval, first, stride, marks.data(), marks.size());
        }
    });
}

}  // namespace ecsd::query
