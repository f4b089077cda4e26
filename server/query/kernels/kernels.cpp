#include "query/kernels/kernels.hpp"

#include <array>

#include "base/raw_bytes.hpp"
#include "query/kernels/lane_arithmetic.hpp"
#include "types/field.hpp"

namespace ecsd::query {
namespace {

// Each loop is inlined into one function for each set of instructions, and there again for each
// pattern of steps that the compiler can vectorise once it sees them as constants.

template <class From, class To, bool IsStore>
struct ConversionLoop {
    [[gnu::always_inline]] static void sweep(Operands at, std::size_t out_step,
                                             std::size_t left_step) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < at.count; ++i) {
            const auto value = load<From>(at.left + i * left_step);
            if constexpr (IsStore) {
                store(at.out + i * out_step, lanes::stored_as<To>(value));
            } else {
                store(at.out + i * out_step, static_cast<To>(value));
            }
        }
    }

    [[gnu::always_inline]] static void run(const Operands& at) {
        if (at.out_step == sizeof(To) && at.left_step == sizeof(From)) {
            sweep(at, sizeof(To), sizeof(From));
        } else {
            sweep(at, at.out_step, at.left_step);
        }
    }
};

template <class T, class Stored>
using LoadLoop = ConversionLoop<Stored, T, false>;
template <class T, class Stored>
using StoreLoop = ConversionLoop<T, Stored, true>;

/// Runs a `Sweep` over two operands of type `T`.
template <class T, class Sweep, std::size_t OutBytes = sizeof(T)>
struct BinaryLoop {
    [[gnu::always_inline]] static void run(Operands at) {
        constexpr auto size = sizeof(T);
        const auto has_steps = [&](std::size_t left, std::size_t right) {
            return size <= sizeof(double) && at.out_step == OutBytes && at.left_step == left &&
                   at.right_step == right;
        };
        // A copy of a constant, which the compiler can tell that `out` does not overwrite.
        const auto constant =
            load<std::array<std::byte, size>>(at.left_step == 0 ? at.left : at.right);
        if (has_steps(size, size)) {
            Sweep::sweep(at, OutBytes, size, size);
        } else if (has_steps(size, 0)) {
            at.right = constant.data();
            Sweep::sweep(at, OutBytes, size, 0);
        } else if (has_steps(0, size)) {
            at.left = constant.data();
            Sweep::sweep(at, OutBytes, 0, size);
        } else {
            Sweep::sweep(at, at.out_step, at.left_step, at.right_step);
        }
    }
};

template <class T, class Relation>
struct ComparisonSweep {
    [[gnu::always_inline]] static void sweep(Operands at, std::size_t out_step,
                                             std::size_t left_step, std::size_t right_step) {
        for (std::size_t i = 0; i < at.count; ++i) {
            at.out[i * out_step] = std::byte{
                Relation{}(load<T>(at.left + i * left_step), load<T>(at.right + i * right_step))};
        }
    }
};

/// With a second operator, what is at `out` is that one's left side.
template <class T, Op Kind, Op... Second>
struct OperatorSweep {
    [[gnu::always_inline]] static void sweep(Operands at, std::size_t out_step,
                                             std::size_t left_step, std::size_t right_step) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < at.count; ++i) {
            auto value = lanes::compute<Kind>(load<T>(at.left + i * left_step),
                                              load<T>(at.right + i * right_step));
            ((value = lanes::compute<Second>(load<T>(at.out + i * out_step), value)), ...);
            if constexpr (std::is_floating_point_v<T>) {
                value = lanes::stored_as<T>(value);
            }
            store(at.out + i * out_step, value);
        }
    }
};

template <class T, class Relation>
using ComparisonLoop = BinaryLoop<T, ComparisonSweep<T, Relation>, 1>;
template <class T, Op Kind, Op... Second>
using OperatorLoop = BinaryLoop<T, OperatorSweep<T, Kind, Second...>>;

template <class Loop>
void run_baseline(const Operands& operands) noexcept {
    Loop::run(operands);
}

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2")]] void run_avx2(const Operands& operands) noexcept {
    Loop::run(operands);
}
#endif

/// No vector holds lanes of 128 bits.
template <class T, class Loop>
Kernel kernel_of([[maybe_unused]] Instructions instructions) {
#ifdef __x86_64__
    if constexpr (sizeof(T) <= sizeof(double)) {
        if (instructions == Instructions::avx2) {
            return run_avx2<Loop>;
        }
    }
#endif
    return run_baseline<Loop>;
}

template <class T, Op... Kinds>
Kernel kernel_among(Instructions instructions, Op kind) {
    Kernel kernel = nullptr;
    ((kernel = kind == Kinds ? kernel_of<T, OperatorLoop<T, Kinds>>(instructions) : kernel), ...);
    invariant(kernel != nullptr, "only an operator has a kernel");
    return kernel;
}

template <class Visitor>
Kernel visit_lane(Lane lane, Visitor visitor) {
    switch (lane) {
        case Lane::int64:
            return visitor(std::int64_t{});
        case Lane::int128:
            return visitor(Int128{});
        case Lane::float32:
            return visitor(float{});
        case Lane::float64:
            return visitor(double{});
        case Lane::truth:
        case Lane::text:
            break;
    }
    broken_invariant("a kernel works on numbers");
}

template <template <class, class> class Loop>
Kernel conversion_kernel(Instructions instructions, Lane lane, FieldType type) {
    return visit_lane(lane, [&]<class T>(T) {
        return visit_number(type, [&]<class Stored>(Stored) -> Kernel {
            if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Stored> ||
                          (!std::is_floating_point_v<T> && std::is_integral_v<Stored>)) {
                return kernel_of<T, Loop<T, Stored>>(instructions);
            } else {
                broken_invariant("an assignment's arithmetic suits its fields");
            }
        });
    });
}

}  // namespace

Instructions best_instructions() noexcept {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return Instructions::avx2;
    }
#endif
    return Instructions::baseline;
}

Kernel load_kernel(Instructions instructions, Lane lane, FieldType type) {
    return conversion_kernel<LoadLoop>(instructions, lane, type);
}

Kernel store_kernel(Instructions instructions, Lane lane, FieldType type) {
    return conversion_kernel<StoreLoop>(instructions, lane, type);
}

Kernel operator_kernel(Instructions instructions, Lane lane, Op kind) {
    return visit_lane(lane, [&]<class T>(T) {
        using enum Op;
        return kernel_among<T, negate, add, subtract, multiply, divide, min, max, abs, sqrt, floor,
                            ceil, round>(instructions, kind);
    });
}

Kernel comparison_kernel(Instructions instructions, Lane lane, Comparison comparison) {
    return visit_lane(lane, [&]<class T>(T) {
        return lanes::visit_relation(comparison, [&]<class Relation>(Relation) {
            return kernel_of<T, ComparisonLoop<T, Relation>>(instructions);
        });
    });
}

Kernel accumulate_kernel(Instructions instructions, Lane lane, Op kind) {
    const auto for_type = [&]<class T>(T) {
        using enum Op;
        return kind == add ? kernel_of<T, OperatorLoop<T, multiply, add>>(instructions)
                           : kernel_of<T, OperatorLoop<T, multiply, subtract>>(instructions);
    };
    return lane == Lane::float32 ? for_type(float{}) : for_type(double{});
}

}  // namespace ecsd::query
