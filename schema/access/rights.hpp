#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>

// What a token allows. The daemon enforces it, and ecsctl writes it to the access file.
namespace ecsd::access {

/// What a token may do, apart from reading and writing components. `--may` takes these words.
enum class Right : std::uint8_t { spawn, despawn, names, schema, history, log, admin };

inline constexpr std::array every_right{Right::spawn,   Right::despawn, Right::names, Right::schema,
                                        Right::history, Right::log,     Right::admin};

std::string_view to_string(Right right);
std::optional<Right> right_named(std::string_view word);

class RightSet {
public:
    constexpr RightSet() = default;
    constexpr RightSet(std::initializer_list<Right> rights) {
        for (const Right right : rights) {
            add(right);
        }
    }

    static constexpr RightSet all() {
        RightSet set;
        for (const Right right : every_right) {
            set.add(right);
        }
        return set;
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
    std::vector<std::string> names{};

    /// Letter case matters. A short name means only the component that holds it, which is the first
    /// that was defined, and never passes to another of that name.
    bool has(const Component& component) const;

    bool operator==(const ComponentNames&) const = default;
};

struct Rights {
    /// The token's name. It is empty on a server that has no tokens.
    std::string token;
    /// It has all that `write` has.
    ComponentNames read;
    ComponentNames write;
    RightSet may;

    bool reads(const Component& component) const { return read.has(component); }
    bool writes(const Component& component) const { return write.has(component); }

    /// Whether nothing in the world is hidden from it.
    bool sees_all() const { return read.all && may.has(Right::names); }

    /// False for a token that only reads.
    bool can_change() const;

    bool operator==(const Rights&) const = default;
};

/// A token's rights, for all of its connections and watches. New rights are a new object.
using SharedRights = std::shared_ptr<const Rights>;

/// The names of the tokens that `--token-file` and `--read-token-file` give.
inline constexpr std::string_view main_token = "main";
inline constexpr std::string_view read_only_token = "read-only";

Rights all_rights(std::string token);
Rights read_only_rights();

/// All rights and no token: those of a client of a server that has none.
const SharedRights& unrestricted();

}  // namespace ecsd::access
