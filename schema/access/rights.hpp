#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

// What a token allows. The daemon enforces it, and ecsctl writes it to the access file.
namespace ecsd::access {

/// What a token may do, apart from reading and writing components. `--may` takes these words.
enum class Right : std::uint8_t { spawn, despawn, names, schema, history, log, admin };

class RightSet {
public:
    constexpr RightSet() = default;
    constexpr RightSet(std::initializer_list<Right> rights) {
        for (const Right right : rights) {
            add(right);
        }
    }

    static constexpr RightSet all() {
        using enum Right;
        return {spawn, despawn, names, schema, history, log, admin};
    }

    constexpr void add(Right right) { bits_ |= bit(right); }
    constexpr bool has(Right right) const { return (bits_ & bit(right)) != 0; }
    constexpr bool covers(RightSet other) const { return (other.bits_ & ~bits_) == 0; }

    bool operator==(const RightSet&) const = default;

private:
    static constexpr unsigned bit(Right right) { return 1U << static_cast<unsigned>(right); }

    unsigned bits_ = 0;
};

/// Components by name, so that a token can be made before they are defined.
struct ComponentNames {
    /// Every component, and those that are defined later.
    bool all = false;
    std::vector<std::string> names;

    bool operator==(const ComponentNames&) const = default;
};

struct Rights {
    /// The token's name. It is empty on a server that has no tokens.
    std::string token;
    /// It has all that `write` has.
    ComponentNames read;
    ComponentNames write;
    RightSet may;

    bool operator==(const Rights&) const = default;
};

}  // namespace ecsd::access
