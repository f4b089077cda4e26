#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "server/rights/caller.hpp"
#include "support/model/model_request.hpp"

namespace ecsd::test::guarded {

/// The ids of a keep's components.
enum Known : std::uint32_t {
    // A warden may write these.
    hp,
    code,
    orders,
    inside,
    spot,
    // It may only read this.
    level,
    // These are hidden from it.
    secret,
    email,
    vip,
    flag,
    ledger,
    owner,
    lock,
    lair,
    /// `Alpha` in one twin, and `Omega` in the other.
    oddity,
    // Templates: of Hp, of Level, and of a Pawn with a Secret.
    pawn,
    captain,
    spy,
};

/// Every hidden component, name and text has one of these in it.
inline constexpr std::array<std::string_view, 13> hidden_words{
    "Secret", "Email", "Vip",   "Flag", "Ledger", "Owner", "Lock",
    "Lair",   "Alpha", "Omega", "Spy",  "hero",   "@keep"};

// A keep's entities. The guard is held by a Lock, and the pet goes with its Owner, the lord.
inline constexpr Entity knight{0, 1};
inline constexpr Entity guard{1, 1};
inline constexpr Entity lord{2, 1};
inline constexpr Entity sword{3, 1};
inline constexpr Entity pet{4, 1};
inline constexpr Entity page{5, 1};

/// Has every right but `names`, and reads and writes what `Known` says. It may also define `Mp`
/// and `Squire`.
access::Rights warden();

/// A struct of one `int`, named `n`.
Component number_component(const std::string& name, Attributes attributes = {});
/// A struct of one handle.
Component relation_component(const std::string& name, const std::string& policy);

model::Column number(model::Ref component, std::int32_t value);

/// Has id 1, and asks for all that there is of every entity but one.
watching::Watch standing_watch(Entity left_out);

/// A small world. Its twins differ in all that is hidden from a warden, and in nothing else.
class Keep : public GuardedServer {
public:
    enum class Twin : std::uint8_t { first, second };

    explicit Keep(Twin twin = Twin::first);

    /// Changes much that is hidden, in its twin's own way, and has the log quote it.
    void stir();

    Caller admin{*this, access::all_rights("main"), {9, 9}};

private:
    bool is_first_;
    std::int32_t stirs_ = 0;
};

}  // namespace ecsd::test::guarded
