#include "flags/help.hpp"

#include <algorithm>
#include <array>

#include <ecsd/invariant.hpp>

namespace ecsd {
namespace {

// A macro, so that it joins the literals around it.
#define ECSD_MOMENT_HELP                                                                         \
    "A MOMENT is a sequence number, a mark's label, an RFC 3339 time with its zone, such as\n"   \
    "2026-03-01T14:05:09Z, or how long ago, such as 1h30m. A time means the last change at or\n" \
    "before it.\n\n"

constexpr std::array<CommandHelp, 7> command_helps{{
    {"ecsd", "Serves one entity-component world to many clients, or reads its history.",
     R"(The flags above are for serving, with no command. The commands only read DIR, so they work
beside a running server; `ecsd COMMAND --help` tells more.

Each has a variable: --max-entities is ECSD_MAX_ENTITIES. A flag wins over its variable and over
those of the flags that it excludes. An empty variable is unset. A switch takes 1, true or yes, or
0, false or no. ECSD_LISTEN and ECSD_ALLOW_ORIGIN take lists, with commas or spaces.

A token may also be in ECSD_TOKEN, ECSD_READ_TOKEN or ECSD_FOLLOW_TOKEN itself. It is never an
argument.

A SIZE is bytes, or has a unit: 64MiB, 2GiB. A DURATION is such as 500ms, 90s or 1h30m.
Exit status: 0 done, 1 refused or damaged, 2 bad usage or input.

Examples:
  ecsd --data worlds/village
  ecsd --memory --listen 127.0.0.1:0 --listen unix:ecsd.sock
  ecsd --data worlds/village-copy --follow 127.0.0.1:7340 --listen 127.0.0.1:7341
  ecsd history worlds/village hero Health)"},

    {"replay", "Rebuild the world at any moment, to hash, verify, serve or fork it",
     R"(The last line of output is `sequence N hash H`, where H is what `ecsctl hash` gave at that
moment. With --serve it comes when the server stops.

--verify covers every file, or those from --since to --until. It lists all the damage that it
finds, and then exits with 1. A torn tail, which a crash leaves, is reported but is not damage.

--serve starts at --until. `ecsctl seek` and `ecsctl step` then move the world either way, from
--since to where the journal ended when the replay began. It has a world id of its own. Its flags
have the daemon's variables, all but --listen: the daemon's clients must never find the past.

--into makes a new world with the same entities and handles, and with no history or marks.

)" ECSD_MOMENT_HELP R"(Examples:
  ecsd replay worlds/village
  ecsd replay worlds/village --verify
  ecsd replay worlds/village --until 8812 --serve
  ecsd replay worlds/village --until before-raid --into worlds/what-if)"},

    {"repair", "Salvage a damaged data directory into a new one",
     R"(NEW gets the newest state that a good snapshot and the journal lead to with no gap. It is a new
world, with no history or marks, and it never issues a handle that the lost changes may have. The
output says what was damaged, kept and lost, and ends with `sequence N hash H`. The exit status is
0 if NEW was made, whatever was lost. DIR is not changed.

Examples:
  ecsd repair worlds/village --into worlds/village-repaired)"},

    {"journal", "List requests with their commands, starts of the server, and marks",
     ECSD_MOMENT_HELP R"(Examples:
  ecsd journal worlds/village --since 8800 --until 8812
  ecsd journal worlds/village --client combat --component Health)"},

    {"history", "List an entity's changes, with old and new values",
     R"(A stale handle works too. A name covers every entity that held it.

)" ECSD_MOMENT_HELP R"(Examples:
  ecsd history worlds/village hero Health
  ecsd history worlds/village hero Health.hp --since 1h --every 10s --format csv
  ecsd history worlds/village 12v3 --since before-raid)"},

    {"diff", "Show what differs between two moments", ECSD_MOMENT_HELP R"(Examples:
  ecsd diff worlds/village 8811 8812
  ecsd diff worlds/village before-raid 2026-03-01T14:05:09Z)"},

    {"find", "Find the first request after which an entity matched a query",
     R"(The exit status is 1 if nothing matched.

)" ECSD_MOMENT_HELP R"(Examples:
  ecsd find worlds/village --where 'Health.hp < 0'
  ecsd find worlds/village hero --with Burning --since before-raid)"},
}};

}  // namespace

const CommandHelp& help_for(std::string_view command) {
    const auto* found = std::ranges::find(command_helps, command, &CommandHelp::name);
    invariant(found != command_helps.end(), "every command has help");
    return *found;
}

}  // namespace ecsd
