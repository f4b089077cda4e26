#include "kernels.hpp"

#include "field.hpp"
#include "lane_arithmetic.hpp"

namespace ecsd::world {
namespace {

struct KernelCall {
    std::byte* out;
    const std::byte* left;
    const std::byte* right;
    std::size_t stride;
    std::size_t count;
};

// Each loop is inlined into one function for each set of instructions.

template <class T, class Stored>
struct LoadLoop {
    [[gnu::always_inline]] static void run(KernelCall call) {
        const auto with_stride = [&](std::size_t stride) __attribute__((always_inline)) {
            for (std::size_t i = 0; i < call.count; ++i) {
                store(call.out + i * sizeof(T),
                      static_cast<T>(load<Stored>(call.left + i * stride)));
            }
        };
        call.stride == sizeof(Stored) ? with_stride(sizeof(Stored)) : with_stride(call.stride);
    }
};

template <class T, class Stored>
struct StoreLoop {
    [[gnu::always_inline]] static void run(KernelCall call) {
        const auto with_stride = [&](std::size_t stride) __attribute__((always_inline)) {
            for (std::size_t i = 0; i < call.count; ++i) {
                store(call.out + i * stride,
                      lanes::stored_as<Stored>(load<T>(call.left + i * sizeof(T))));
            }
        };
        call.stride == sizeof(Stored) ? with_stride(sizeof(Stored)) : with_stride(call.stride);
    }
};

template <class T>
struct FillLoop {
    [[gnu::always_inline]] static void run(KernelCall call) {
        using Constant = std::conditional_t<std::is_floating_point_v<T>, T, std::uint64_t>;
        const auto constant = static_cast<T>(load<Constant>(call.left));
        for (std::size_t i = 0; i < call.count; ++i) {
            store(call.out + i * sizeof(T), constant);
        }
    }
};

template <class T, Term::Kind Kind>
struct OperatorLoop {
    [[gnu::always_inline]] static void run(KernelCall call) {
        for (std::size_t at = 0; at < call.count * sizeof(T); at += sizeof(T)) {
            store(call.out + at,
                  lanes::compute<Kind>(load<T>(call.left + at), load<T>(call.right + at)));
        }
    }
};

template <class Loop>
void run_baseline(std::byte* out, const std::byte* left, const std::byte* right, std::size_t stride,
                  std::size_t count) noexcept {
    Loop::run({out, left, right, stride, count});
}

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2")]] void run_avx2(std::byte* out, const std::byte* left, const std::byte* right,
                                      std::size_t stride, std::size_t count) noexcept {
    Loop::run({out, left, right, stride, count});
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

template <class Visitor>
Kernel visit_lane(Lane lane, Visitor visitor) {
    switch (lane) {
        case Lane::int64:
            return visitor(std::int64_t{});
        case Lane::int128:
            return visitor(lanes::Int128{});
        case Lane::float32:
            return visitor(float{});
        case Lane::float64:
            return visitor(double{});
    }
    broken_invariant("a lane is one of four");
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

Kernel term_kernel(Instructions instructions, Lane lane, Term::Kind kind) {
    return visit_lane(lane, [&]<class T>(T) {
        switch (kind) {
            case Term::Kind::constant:
                return kernel_of<T, FillLoop<T>>(instructions);
            case Term::Kind::negate:
                return kernel_of<T, OperatorLoop<T, Term::Kind::negate>>(instructions);
            case Term::Kind::add:
                return kernel_of<T, OperatorLoop<T, Term::Kind::add>>(instructions);
            case Term::Kind::subtract:
                return kernel_of<T, OperatorLoop<T, Term::Kind::subtract>>(instructions);
            case Term::Kind::multiply:
                return kernel_of<T, OperatorLoop<T, Term::Kind::multiply>>(instructions);
            case Term::Kind::divide:
                return kernel_of<T, OperatorLoop<T, Term::Kind::divide>>(instructions);
            case Term::Kind::min:
                return kernel_of<T, OperatorLoop<T, Term::Kind::min>>(instructions);
            case Term::Kind::max:
                return kernel_of<T, OperatorLoop<T, Term::Kind::max>>(instructions);
            default:
                broken_invariant("a field is loaded, not computed");
        }
    });
}

}  // namespace ecsd::world
