#pragma once

#include <cstddef>
#include <memory>
#include <tuple>

// C++20 cannot expand a pack into braces or into a structured binding, so each count is written
// out.

namespace ecsd::detail {

inline constexpr std::size_t max_aggregate_members = 64;

/// A bit-field gives the address of a copy, which is no constant.
template <class... Members>
constexpr std::tuple<const Members*...> addresses_of(const Members&... members) {
    return {std::addressof(members)...};
}

/// Tests on an aggregate's first `Count` elements, and the way into one with that many members.
///
/// Each `{}` initialises a whole element. A value in its place would fill one item of an array.
template <std::size_t Count>
struct Arity;

template <>
struct Arity<0> {
    template <class T, class Next>
    static constexpr bool is_followed_by = requires { T{Next{}}; };
};

#define ECSD_LIST_1(f) f(1)
#define ECSD_LIST_2(f) ECSD_LIST_1(f), f(2)
#define ECSD_LIST_3(f) ECSD_LIST_2(f), f(3)
#define ECSD_LIST_4(f) ECSD_LIST_3(f), f(4)
#define ECSD_LIST_5(f) ECSD_LIST_4(f), f(5)
#define ECSD_LIST_6(f) ECSD_LIST_5(f), f(6)
#define ECSD_LIST_7(f) ECSD_LIST_6(f), f(7)
#define ECSD_LIST_8(f) ECSD_LIST_7(f), f(8)
#define ECSD_LIST_9(f) ECSD_LIST_8(f), f(9)
#define ECSD_LIST_10(f) ECSD_LIST_9(f), f(10)
#define ECSD_LIST_11(f) ECSD_LIST_10(f), f(11)
#define ECSD_LIST_12(f) ECSD_LIST_11(f), f(12)
#define ECSD_LIST_13(f) ECSD_LIST_12(f), f(13)
#define ECSD_LIST_14(f) ECSD_LIST_13(f), f(14)
#define ECSD_LIST_15(f) ECSD_LIST_14(f), f(15)
#define ECSD_LIST_16(f) ECSD_LIST_15(f), f(16)
#define ECSD_LIST_17(f) ECSD_LIST_16(f), f(17)
#define ECSD_LIST_18(f) ECSD_LIST_17(f), f(18)
#define ECSD_LIST_19(f) ECSD_LIST_18(f), f(19)
#define ECSD_LIST_20(f) ECSD_LIST_19(f), f(20)
#define ECSD_LIST_21(f) ECSD_LIST_20(f), f(21)
#define ECSD_LIST_22(f) ECSD_LIST_21(f), f(22)
#define ECSD_LIST_23(f) ECSD_LIST_22(f), f(23)
#define ECSD_LIST_24(f) ECSD_LIST_23(f), f(24)
#define ECSD_LIST_25(f) ECSD_LIST_24(f), f(25)
#define ECSD_LIST_26(f) ECSD_LIST_25(f), f(26)
#define ECSD_LIST_27(f) ECSD_LIST_26(f), f(27)
#define ECSD_LIST_28(f) ECSD_LIST_27(f), f(28)
#define ECSD_LIST_29(f) ECSD_LIST_28(f), f(29)
#define ECSD_LIST_30(f) ECSD_LIST_29(f), f(30)
#define ECSD_LIST_31(f) ECSD_LIST_30(f), f(31)
#define ECSD_LIST_32(f) ECSD_LIST_31(f), f(32)
#define ECSD_LIST_33(f) ECSD_LIST_32(f), f(33)
#define ECSD_LIST_34(f) ECSD_LIST_33(f), f(34)
#define ECSD_LIST_35(f) ECSD_LIST_34(f), f(35)
#define ECSD_LIST_36(f) ECSD_LIST_35(f), f(36)
#define ECSD_LIST_37(f) ECSD_LIST_36(f), f(37)
#define ECSD_LIST_38(f) ECSD_LIST_37(f), f(38)
#define ECSD_LIST_39(f) ECSD_LIST_38(f), f(39)
#define ECSD_LIST_40(f) ECSD_LIST_39(f), f(40)
#define ECSD_LIST_41(f) ECSD_LIST_40(f), f(41)
#define ECSD_LIST_42(f) ECSD_LIST_41(f), f(42)
#define ECSD_LIST_43(f) ECSD_LIST_42(f), f(43)
#define ECSD_LIST_44(f) ECSD_LIST_43(f), f(44)
#define ECSD_LIST_45(f) ECSD_LIST_44(f), f(45)
#define ECSD_LIST_46(f) ECSD_LIST_45(f), f(46)
#define ECSD_LIST_47(f) ECSD_LIST_46(f), f(47)
#define ECSD_LIST_48(f) ECSD_LIST_47(f), f(48)
#define ECSD_LIST_49(f) ECSD_LIST_48(f), f(49)
#define ECSD_LIST_50(f) ECSD_LIST_49(f), f(50)
#define ECSD_LIST_51(f) ECSD_LIST_50(f), f(51)
#define ECSD_LIST_52(f) ECSD_LIST_51(f), f(52)
#define ECSD_LIST_53(f) ECSD_LIST_52(f), f(53)
#define ECSD_LIST_54(f) ECSD_LIST_53(f), f(54)
#define ECSD_LIST_55(f) ECSD_LIST_54(f), f(55)
#define ECSD_LIST_56(f) ECSD_LIST_55(f), f(56)
#define ECSD_LIST_57(f) ECSD_LIST_56(f), f(57)
#define ECSD_LIST_58(f) ECSD_LIST_57(f), f(58)
#define ECSD_LIST_59(f) ECSD_LIST_58(f), f(59)
#define ECSD_LIST_60(f) ECSD_LIST_59(f), f(60)
#define ECSD_LIST_61(f) ECSD_LIST_60(f), f(61)
#define ECSD_LIST_62(f) ECSD_LIST_61(f), f(62)
#define ECSD_LIST_63(f) ECSD_LIST_62(f), f(63)
#define ECSD_LIST_64(f) ECSD_LIST_63(f), f(64)

#define ECSD_BRACES(n) \
    {                  \
    }
#define ECSD_MEMBER(n) member_##n

#define ECSD_ARITY(n)                                                                   \
    template <>                                                                         \
    struct Arity<n> {                                                                   \
        template <class T>                                                              \
        static constexpr bool is_reached = requires { T{ECSD_LIST_##n(ECSD_BRACES)}; }; \
        template <class T, class Next>                                                  \
        static constexpr bool is_followed_by =                                          \
            requires { T{ECSD_LIST_##n(ECSD_BRACES), Next{}}; };                        \
        template <class T>                                                              \
        static constexpr auto addresses(const T& object) {                              \
            const auto& [ECSD_LIST_##n(ECSD_MEMBER)] =                                  \
                object; /* If this fails, see ecsd::unchecked_layout. */                \
            return addresses_of(ECSD_LIST_##n(ECSD_MEMBER));                            \
        }                                                                               \
    };

// clang-format off
ECSD_ARITY(1) ECSD_ARITY(2) ECSD_ARITY(3) ECSD_ARITY(4)
ECSD_ARITY(5) ECSD_ARITY(6) ECSD_ARITY(7) ECSD_ARITY(8)
ECSD_ARITY(9) ECSD_ARITY(10) ECSD_ARITY(11) ECSD_ARITY(12)
ECSD_ARITY(13) ECSD_ARITY(14) ECSD_ARITY(15) ECSD_ARITY(16)
ECSD_ARITY(17) ECSD_ARITY(18) ECSD_ARITY(19) ECSD_ARITY(20)
ECSD_ARITY(21) ECSD_ARITY(22) ECSD_ARITY(23) ECSD_ARITY(24)
ECSD_ARITY(25) ECSD_ARITY(26) ECSD_ARITY(27) ECSD_ARITY(28)
ECSD_ARITY(29) ECSD_ARITY(30) ECSD_ARITY(31) ECSD_ARITY(32)
ECSD_ARITY(33) ECSD_ARITY(34) ECSD_ARITY(35) ECSD_ARITY(36)
ECSD_ARITY(37) ECSD_ARITY(38) ECSD_ARITY(39) ECSD_ARITY(40)
ECSD_ARITY(41) ECSD_ARITY(42) ECSD_ARITY(43) ECSD_ARITY(44)
ECSD_ARITY(45) ECSD_ARITY(46) ECSD_ARITY(47) ECSD_ARITY(48)
ECSD_ARITY(49) ECSD_ARITY(50) ECSD_ARITY(51) ECSD_ARITY(52)
ECSD_ARITY(53) ECSD_ARITY(54) ECSD_ARITY(55) ECSD_ARITY(56)
ECSD_ARITY(57) ECSD_ARITY(58) ECSD_ARITY(59) ECSD_ARITY(60)
ECSD_ARITY(61) ECSD_ARITY(62) ECSD_ARITY(63) ECSD_ARITY(64)
// clang-format on

#undef ECSD_ARITY
#undef ECSD_MEMBER
#undef ECSD_BRACES

}  // namespace ecsd::detail
