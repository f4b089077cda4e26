#pragma once

#include "client/cli/shell.hpp"

namespace ecsd::test {

/// Defines `realm.fbs`, which has every rule and every policy.
inline void define_realm(const Shell& shell) {
    shell.folder.write("realm.fbs", R"(include "ecsd.fbs";
        enum Seat : ubyte { North, South }
        struct Place (ecsd_spatial: "x,z") { x: float; z: float; }
        struct Inside { parent: ecsd_types.Handle (ecsd_relation: "despawn"); }
        table Needs (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "despawn"); }
        struct Target { entity: ecsd_types.Handle (ecsd_relation: "clear"); }
        struct Member { guild: ecsd_types.Handle (ecsd_relation: "refuse"); }
        struct Spouse { of: ecsd_types.Handle (ecsd_relation: "remove", ecsd_unique); }
        struct Seen { entity: ecsd_types.Handle; }
        struct Account { level: byte; id: ulong (ecsd_unique); }
        struct Seated { seat: Seat (ecsd_unique); }
        table Email { text: string (ecsd_unique); }
        struct Score { xp: int (ecsd_index); }
        struct Stats { level: int (ecsd_min: "1"); shares: [float:2] (ecsd_max: "0.5"); }
        table Player (template) { account: Account; stats: Stats; })");
    shell.out("ecsctl define realm.fbs");
}

/// `guild` is 0v1, `ada` 1v1 and her `bag` 2v1. The bag holds 3v1, and 4v1 needs `ada`.
inline void spawn_ada(const Shell& shell) {
    shell.out(R"(ecsctl spawn --name guild
        ecsctl spawn --name ada Account.id=7 Email=ada@example.com Member.guild=guild
        ecsctl spawn --name bag Inside.parent=ada
        ecsctl spawn Inside.parent=bag Target.entity=guild
        ecsctl spawn 'Needs=["guild","ada"]' Target.entity=bag)");
}

}  // namespace ecsd::test
