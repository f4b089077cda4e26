#include "command_table.hpp"

#include "commands.hpp"

namespace ecsd::cli {
namespace {

using A = Arguments;
constexpr auto many = Operands::many;

constexpr Flag only_if{"--if", "EXPRESSION", &A::condition,
                       "Change nothing unless the entity matches this"};
constexpr Flag note{"--note", "TEXT", &A::note, "Keep this in the journal with the change"};

}  // namespace

const std::vector<Command>& commands() {
    // clang-format off
    static const std::vector<Command> list{
        {"define", {"FILE.fbs...", 1, many}, "Define the components of FlatBuffers schemas",
         {{"-I", "DIR", &A::include_folders, "Also look for included files here"},
          {"--dry-run", "", &A::dry_run, "Check and report, but change nothing"},
          note},
         {"define game.fbs", "define --dry-run -I schemas game.fbs"},
         run_define, true},

        {"describe", {"[COMPONENT...]", 0, many}, "Show components and their fields",
         {{"--fbs", "", &A::fbs, "Print a schema that define and flatc accept"}},
         {"describe", "describe Health", "describe --fbs > world.fbs"},
         run_describe},

        {"spawn", {"[VALUE...]", 0, many}, "Create entities and print their handles",
         {{"--name", "NAME", &A::name, "Give the entity a unique name"},
          {"--count", "N", &A::spawn_count, "Create this many alike"},
          note},
         {R"(spawn --name scout Position='{"x":1}' Health.hp=5 Enemy)",
          "spawn --count 100 Position Allegiance.faction=Wildlife"},
         run_spawn, true},

        {"get", {"ENTITY [COMPONENT...]", 1, many}, "Show an entity, whole or in part",
         {},
         {"get hero", "get hero Position Health"},
         run_get},

        {"set", {"ENTITY VALUE...", 2, many}, "Add or change components and fields",
         {only_if, note},
         {R"(set hero Velocity='{"x":1,"z":2}' Health.hp=90 Selected)",
          "set hero Target.entity=barn",
          "set hero Health.hp=80 --if 'Health.hp == 90'"},
         run_set},

        {"remove", {"ENTITY COMPONENT...", 2, many}, "Take components off an entity",
         {only_if, note},
         {"remove hero Velocity Selected"},
         run_remove},

        {"rename", {"ENTITY NAME", 2, 2}, "Change an entity's name, or clear it",
         {only_if, note},
         {"rename scout lookout", "rename lookout ''"},
         run_rename},

        {"despawn", {"ENTITY...", 1, many}, "Destroy entities",
         {{"--if", "EXPRESSION", &A::condition, "Change nothing unless every entity matches this"},
          {"--skip", "", &A::skip, "Pass over those that do not exist, and list them"},
          note},
         {"despawn barn --if Burning", "despawn --skip barn 912v3"},
         run_despawn, true},

        {"query", {}, "Show or count the entities that match",
         {{"--with", "A,B", &A::with, "Only entities that have all of these"},
          {"--without", "A,B", &A::without, "Only entities that have none of these"},
          {"--where", "EXPRESSION", &A::where, "Only entities that match this"},
          {"--optional", "A,B", &A::optional, "Show just these and those of --with, not all"},
          {"--count", "", &A::count, "Print only the number of matches"},
          {"--limit", "N", &A::limit, "Stop after this many"},
          {"--offset", "N", &A::offset, "Leave out this many first"}},
         {"query --with Position,Enemy --where 'Health.hp < 10'",
          "query --with Health --optional Burning --limit 20",
          "query --where 'Allegiance.faction == Raiders and not Burning' --count"},
         run_query},

        {"import", {"FILE|-", 1, 1}, "Add the entities of a JSON file, all or none",
         {{"--dangling", "null|keep", &A::dangling,
           "What becomes of references that leave the file"},
          note},
         {"import village.jsonl", "import --dangling keep - < patrol.jsonl"},
         run_import, true},

        {"export", {}, "Print every entity as JSON Lines, as of one moment",
         {},
         {"export > world.jsonl"},
         run_export},

        {"log", {}, "Read the server's log, or add a line to it",
         {{"--follow", "", &A::follow, "Go on printing new lines"},
          {"--level", "debug|info|warn|error", &A::level,
           "The least level shown, or the one written"},
          {"--from", "N", &A::from, "Start at this line number"},
          {"--tail", "N", &A::tail, "Only the newest N lines"},
          {"--write", "TEXT", &A::write, "Add this line"}},
         {"log --tail 20 --level warn", "log --follow",
          "log --as deploy --write 'build 41 is live'"},
         run_log},

        {"stats", {}, "Show entities, memory, history, requests and clients",
         {},
         {"stats", "stats | jq .entities"},
         run_stats},

        {"hash", {}, "Print a hash of the world's content",
         {},
         {"hash"},
         run_hash},

        {"snapshot", {}, "Have the server write a snapshot now",
         {},
         {"snapshot"},
         run_snapshot},

        {"mark", {"LABEL", 1, 1}, "Give this moment a label in the journal",
         {{"--keep", "", &A::keep, "Keep this moment when the journal is pruned"},
          note},
         {"mark before-raid", "mark --keep chapter-2"},
         run_mark, true},

        {"backup", {"DIR", 1, 1}, "Copy the server's data into a new or empty directory",
         {},
         {"backup monday"},
         run_backup},

        {"seek", {"MOMENT", 1, 1}, "Move a replayed world to a moment",
         {},
         {"seek 2", "seek before-raid"},
         run_seek, true},

        {"step", {"[N]", 0, 1}, "Move a replayed world N changes on, or back",
         {},
         {"step -2", "step"},
         run_step, true},
    };
    // clang-format on
    return list;
}

const std::vector<Flag>& global_flags() {
    static const std::vector<Flag> list{
        {"--server", "ADDRESS", &A::server,
         "HOST:PORT or unix:PATH (ECSD_SERVER, or 127.0.0.1:7340)"},
        {"--json", "", &A::json, "Print JSON Lines on a terminal too"},
        {"--timeout", "DURATION", &A::timeout,
         "Give up on a silent server, as in 500ms or 2m (60s)"},
        {"--as", "NAME", &A::client_name, "This client's name in the log (ecsctl)"},
        {"--version", "", &A::version, "Print the version"},
        {"--help", "", &A::help, "Print help, with examples"},
    };
    return list;
}

}  // namespace ecsd::cli
