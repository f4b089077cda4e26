#include "cli/flags/command_table.hpp"

#include "cli/commands/commands.hpp"

namespace ecsd::cli {
namespace {

using A = Arguments;
constexpr auto many = Operands::many;

constexpr Flag only_if{"--if", "EXPRESSION", &A::condition,
                       "Change nothing unless the entity matches this"};
constexpr Flag skip{"--skip", "", &A::skip, "If it cannot be done, say why and do not fail"};
constexpr Flag allow_loss{"--allow-loss", "", &A::allow_loss, "Go on even if data would be lost"};
constexpr Flag dry_run{"--dry-run", "", &A::dry_run, "Check and report, but change nothing"};

constexpr Flag with_flag{"--with", "A,B", &A::with, "Only entities that have all of these"};
constexpr Flag without_flag{"--without", "A,B", &A::without,
                            "Only entities that have none of these"};
constexpr Flag where_flag{"--where", "EXPRESSION", &A::where, "Only entities that match this"};
constexpr Flag param_flag{"--param", "NAME=VALUE", &A::typed_parameters,
                          "What $NAME stands for; it may be repeated"};
constexpr Flag explain_flag{"--explain", "", &A::explain,
                            "Print the plan and the rows visited, not the result"};
constexpr Flag at_flag{"--at", "MOMENT", &A::at,
                       "Read the world as it was: at a sequence number, label or time, or 1h ago"};
constexpr Flag show_flag{"--show", "A,B", &A::show, "Show only these components, where present"};
constexpr Flag format_flag{"--format", "csv|json", &A::format, "Print it as this"};

constexpr Flag since_flag{"--since", "MOMENT", &A::since,
                          "Start at this one (the oldest that is kept)"};
constexpr Flag until_flag{"--until", "MOMENT", &A::until, "End with this one (the newest)"};

constexpr Flag admit_everyone{"--insecure", "", &A::insecure,
                              "With no token, admit everyone, not just this user and root"};

}  // namespace

const std::vector<Command>& commands() {
    // clang-format off
    static const std::vector<Command> list{
        {"define", {"FILE.fbs...", 1, many}, "Define the components of FlatBuffers schemas",
         {{"-I", "DIR", &A::include_folders, "Also look for included files here"},
          {"--migrate", "", &A::migrate, "Convert stored values to fit changed definitions"},
          allow_loss, dry_run},
         {"define game.fbs", "define --dry-run -I schemas game.fbs", "define trails.fbs",
          "define --migrate --dry-run game.fbs"},
         run_define, true},

        {"undefine", {"COMPONENT...", 1, many}, "Take components or templates out of the world",
         {allow_loss, dry_run},
         {"undefine --dry-run Enemy", "undefine --allow-loss Static Resistances"},
         run_undefine, true},

        {"describe", {"[COMPONENT...]", 0, many}, "Show components and their fields",
         {{"--fbs", "", &A::fbs, "Print a schema that define and flatc accept"}, at_flag},
         {"describe", "describe Health", "describe --fbs > world.fbs"},
         run_describe},

        {"spawn", {"[VALUE...]", 0, many}, "Create entities and print their handles",
         {{"--template", "TEMPLATE", &A::from_template, "Start with its components and values"},
          {"--name", "NAME", &A::name, "Give the entity a unique name"},
          {"--count", "N", &A::how_many, "Create this many alike"},
          {"--ttl", "DURATION", &A::ttl, "Have the server despawn them after this long"}},
         {R"(spawn --name scout Position='{"x":1}' Health.hp=5 Enemy)",
          "spawn --count 100 Position Allegiance.faction=Wildlife",
          "spawn --template ListCharacter --ttl 5m Position.y=2 Label=stranger"},
         run_spawn, true},

        {"get", {"ENTITY [COMPONENT...]", 1, many}, "Show an entity, whole or in part",
         {{"--flatc", "", &A::flatc, "Print one document as JSON that flatc reads"}, at_flag, skip},
         {"get hero", "get hero Position Health", "get hero 'Inventory[-3:]'"},
         [](const A& given, Output& output) {
             return given.flatc ? run_get_for_flatc(given, output) : run_get(given, output);
         }},

        {"set", {"[ENTITY] VALUE...", 1, many}, "Add or change components, fields and elements",
         {with_flag, without_flag, where_flag, only_if, param_flag, skip},
         {R"(set hero Velocity='{"x":1,"z":2}' Health.hp=90 Selected)",
          "set hero Target.entity=barn",
          "set hero Health.hp=80 --if 'Health.hp == 90'",
          "set hero Label='the brave' Inventory='[3,7]'",
          "set hero Inventory-=7 Inventory+=5 Account.balance=80",
          "set --with Enemy --where 'Health.hp < $least' --param least=10 Selected"},
         run_set, true},

        {"update", {"[ENTITY...] ASSIGNMENTS", 1, many}, "Compute new values of fields, on the server",
         {with_flag, without_flag, where_flag, param_flag,
          {"--if", "EXPRESSION", &A::condition, "Change nothing unless every ENTITY matches this"},
          {"--skip", "", &A::skip, "Pass over each ENTITY that cannot be updated, and list it"},
          {"--show", "A,B", &A::show, "Print these components of each ENTITY afterwards"}},
         {"update --with Velocity --param dt=0.016 'Position += Velocity * $dt'",
          "update --where 'Health.hp < 50' 'Health.hp = min(Health.hp + 5, Health.max)'",
          "update hero 'Health.hp -= 1' --show Health"},
         run_update, true},

        {"remove", {"[ENTITY] COMPONENT...", 1, many}, "Take components off entities",
         {with_flag, without_flag, where_flag, only_if, param_flag, skip},
         {"remove hero Velocity Selected", "remove --with Selected Selected"},
         run_remove, true},

        {"rename", {"ENTITY NAME", 2, 2}, "Change an entity's name, or clear it",
         {only_if, param_flag, skip},
         {"rename scout lookout", "rename lookout ''"},
         run_rename},

        {"despawn", {"[ENTITY...]", 0, many}, "Destroy the entities that are listed, or that match",
         {with_flag, without_flag, where_flag, param_flag,
          {"--if", "EXPRESSION", &A::condition, "Change nothing unless every ENTITY matches this"},
          {"--skip", "", &A::skip, "Pass over each ENTITY that does not exist, and list it"}},
         {"despawn barn --if Burning", "despawn --skip barn 912v3",
          "despawn --with Enemy --where 'Health.hp <= 0'"},
         run_despawn, true},

        {"push", {"ENTITY COLLECTION JSON...", 3, many}, "Add elements to a collection",
         {{"--keep", "N", &A::keep_count, "Drop the oldest, to leave at most this many"},
          only_if, param_flag, skip},
         {"push hero Inventory 9 4 12 6", R"(push --keep 32 hero TrailQueue '{"x":1,"z":2}')"},
         run_push},

        {"pop", {"ENTITY COLLECTION", 2, 2}, "Remove a collection's oldest element and print it",
         {{"--count", "N", &A::how_many, "Remove this many"},
          {"--newest", "", &A::newest, "Take from the newest end"},
          only_if, param_flag, skip},
         {"pop hero Inventory", "pop --newest --count 2 hero Inventory"},
         run_pop, true},

        {"insert", {"ENTITY COLLECTION JSON", 3, 3}, "Add one element at an index",
         {{"--index", "N", &A::index, "Required: 0 makes it the oldest, and -1 the newest"},
          only_if, param_flag, skip},
         {"insert hero Inventory --index 0 5", "insert hero Inventory --index -2 8"},
         run_insert},

        {"erase", {"ENTITY COLLECTION [JSON]", 2, 3}, "Remove one element, by value or by index",
         {{"--index", "N", &A::index, "From 0 for the oldest, or from -1 for the newest"},
          only_if, param_flag, skip},
         {"erase hero Inventory 9", "erase hero Inventory --index -1"},
         run_erase},

        {"trim", {"ENTITY COLLECTION LENGTH", 3, 3}, "Drop the oldest elements, down to a length",
         {only_if, param_flag, skip},
         {"trim hero TrailQueue 10"},
         run_trim},

        {"clear", {"ENTITY COLLECTION", 2, 2}, "Empty a collection",
         {only_if, param_flag, skip},
         {"clear hero TrailQueue"},
         run_clear},

        {"ttl", {"[ENTITY] [DURATION|none]", 1, 2}, "Show, change or clear a time to live",
         {with_flag, without_flag, where_flag, only_if, param_flag, skip},
         {"ttl hero 1.5h", "ttl hero", "ttl hero none", "ttl --with Enemy 10m"},
         run_ttl},

        {"query", {}, "Show or count the entities that match",
         {with_flag, without_flag, where_flag, param_flag, show_flag,
          {"--order-by", "KEYS", &A::order_by, "Sort by these, each with asc or desc"},
          {"--count", "", &A::count, "Print only the number of matches"},
          {"--limit", "N", &A::limit, "Stop after this many"},
          {"--offset", "N", &A::offset, "Leave out this many first"},
          at_flag, format_flag, explain_flag},
         {"query --with Position,Enemy --where 'Health.hp < 10'",
          "query --with Health --show Health,Burning --limit 20",
          "query --where 'Allegiance.faction == Raiders and not Burning' --count",
          "query --where 'Inventory contains 7 or len(TrailQueue) > 3'",
          "query --with Health --order-by 'Health.hp desc, @name' --limit 3",
          "query --where 'distance(Position, $me->Position) < 9' --param me=hero",
          "query --show Health,Position --format csv > health.csv"},
         run_query},

        {"aggregate", {"[AGGREGATE...]", 0, many}, "Count and sum up the entities that match",
         {with_flag, without_flag, where_flag, param_flag,
          {"--by", "KEYS", &A::by, "Make a group for each value; it may be repeated"},
          at_flag, format_flag, explain_flag},
         {"aggregate --with Enemy 'count() as n' 'avg(Health.hp) as hp'",
          "aggregate --by 'Allegiance.faction as side' 'sum(Health.hp) as hp' --format csv"},
         run_aggregate},

        {"tree", {"ENTITY", 1, 1}, "Show an entity and all that would be despawned with it",
         {at_flag},
         {"tree hero"},
         run_tree},

        {"watch", {"[ENTITY...]", 0, many}, "Show the entities that match, then each change",
         {with_flag, without_flag, where_flag, param_flag, show_flag,
          {"--read-params", "", &A::reads_parameters,
           "Change a --param by NAME=VALUE lines on standard input"},
          {"--order-by", "KEYS", &A::order_by, "Rank by these, and follow the first --limit"},
          {"--count", "", &A::count, "Print only the number of matches, as it changes"},
          {"--last-values", "", &A::last_values, "Show what removed entities last had"},
          {"--interval", "DURATION", &A::interval, "The least time between updates"},
          {"--from", "POSITION", &A::position, "Resume after this position"},
          {"--updates", "N", &A::updates, "Stop after this many updates"},
          {"--limit", "N", &A::limit, "Stop after this many events; with --order-by, rank N"},
          {"--skip", "", &A::skip, "Pass over entities that do not exist"}},
         {"watch --with Enemy --where 'Health.hp < 10' --interval 100ms",
          "watch hero --show Health,Burning --last-values",
          "watch --with Burning --count",
          "watch --with Health --order-by 'Health.hp desc' --limit 3",
          "watch --where 'distance(Position, $me->Position) < 100' --param me=hero"},
         run_watch},

        {"import", {"FILE|-", 1, 1}, "Add or update entities from JSON or CSV, all or none",
         {{"--format", "csv|json", &A::import_format, "Read it as this (csv for .csv and .tsv)"},
          {"--decimal", "point|comma", &A::decimal, "A sheet's decimal mark, if 1,234 is unclear"},
          {"--verbatim", "", &A::verbatim, "Take a sheet's cells and rows even if they look damaged"},
          {"--upsert", "", &A::upsert, "Update the entities that have these names; add the rest"},
          {"--key", "FIELD", &A::key, "With --upsert: match by this unique field or text"},
          {"--same-world", "", &A::same_world, "With --upsert: the file's handles are this world's"},
          {"--dry-run", "", &A::dry_run, "With --upsert: show the differences, and change nothing"},
          {"--dangling", "null|keep", &A::dangling,
           "What becomes of references that leave the file"},
          {"--copy", "", &A::copy, "Give no names, and keep references that leave the file"},
          {"--name", "NAME", &A::name, "With --copy: give the first entity this name"},
          {"--omit", "A,B", &A::omit, "Leave out these components, such as keys"}},
         {"import village.jsonl", "import items.csv", "import --dangling keep - < patrol.jsonl",
          "import --copy --name twin --omit Health village.jsonl",
          "import --upsert --dry-run items.csv", "import --upsert --key Email players.csv"},
         run_import, true},

        {"export", {"[ENTITY]", 0, 1}, "Print entities as JSON Lines or CSV, as of one moment",
         {with_flag, without_flag, where_flag, param_flag, at_flag, format_flag},
         {"export > world.jsonl", "export --with Enemy > enemies.jsonl",
          "export hero > hero.jsonl", "export --format csv > world.csv"},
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

        {"ping", {}, "Check that the server answers a request",
         {},
         {"ping", "ping --timeout 500ms"},
         run_ping},

        {"stats", {}, "Show entities, memory, history, requests and clients",
         {},
         {"stats", "stats | jq .entities"},
         run_stats},

        {"metrics", {}, "Print or serve statistics in the Prometheus text format",
         {{"--listen", "HOST:PORT", &A::listen, "Serve /metrics here, and print its URL"},
          admit_everyone},
         {"metrics", "metrics --listen 127.0.0.1:7342"},
         run_metrics},

        {"hash", {}, "Print a hash of the world's content",
         {at_flag},
         {"hash"},
         run_hash},

        {"position", {}, "Print how far the world has come, for --wait-for",
         {},
         {"position"},
         run_position},

        {"ui", {}, "Serve the web inspector, and print its URL",
         {{"--listen", "HOST:PORT", &A::listen, "Serve it here (127.0.0.1:7341)"}, admit_everyone},
         {"ui", "ui --listen 127.0.0.1:0"},
         run_ui},

        {"cluster", {}, "Show a cluster's leader, term and members",
         {},
         {"cluster", "cluster | jq -r .leader"},
         run_cluster},

        {"handover", {"[MEMBER]", 0, 1}, "Have a cluster's leader pass its place to another member",
         {},
         {"handover", "handover 10.0.0.2:7340"},
         run_handover, true},

        {"recover", {}, "Make a member lead a cluster that cannot choose a leader",
         {allow_loss},
         {"recover", "recover --allow-loss"},
         run_recover, true},

        {"snapshot", {}, "Have the server write a snapshot now",
         {},
         {"snapshot"},
         run_snapshot},

        {"mark", {"LABEL", 1, 1}, "Give this moment a label in the journal",
         {{"--keep", "", &A::keep, "Keep this moment when the journal is pruned"}},
         {"mark before-raid", "mark --keep chapter-2"},
         run_mark, true},

        {"unmark", {"MARK", 1, 1}, "Drop a label, and its kept snapshot",
         {},
         {"unmark chapter-2"},
         run_unmark, true},

        {"restore", {"ENTITY", 1, 1}, "Put an entity and its dependents back as they were",
         {{"--at", "MOMENT", &A::restore_at, "Required: a sequence number, a label, a time, or 1h ago"},
          {"--take-back", "", &A::take_back, "Also restore what has since changed hands"},
          dry_run},
         {"restore hero --at 1h --dry-run", "restore 12v3 --at before-raid"},
         run_restore, true},

        {"backup", {"DIR", 1, 1}, "Copy the server's data into a new or empty directory",
         {},
         {"backup monday"},
         run_backup},

        {"history", {"ENTITY [COMPONENT]", 1, 2}, "List the changes to an entity, or to a field",
         {since_flag, until_flag,
          {"--every", "DURATION", &A::every, "Give the value at each step, not the changes"},
          {"--limit", "N", &A::limit, "Only the first N requests that changed it"},
          {"--tail", "N", &A::tail, "Only the last N"},
          format_flag},
         {"history hero", "history hero Health --tail 5",
          "history hero Health.hp --since 1h --every 10s --format csv"},
         run_history},

        {"journal", {}, "List requests with their commands, or follow each change",
         {since_flag, until_flag,
          {"--client", "CLIENT", &A::by_client, "Only from this name, id or address"},
          {"--token-name", "NAME", &A::by_token, "Only what was done with the token of this name"},
          {"--entity", "ENTITY", &A::entity, "Only this entity's part of each command"},
          {"--component", "COMPONENT", &A::component, "Only what concerns this component"},
          {"--follow", "", &A::follows_journal, "Go on with each change; by default, from now"},
          {"--from", "POSITION", &A::position, "With --follow: resume after this position"}},
         {"journal --since 5m --client ecsctl", "journal --follow --component Health"},
         run_journal},

        {"diff", {"MOMENT MOMENT", 2, 2}, "Show what differs from one moment to another",
         {},
         {"diff 1 2", "diff 1h 0s"},
         run_diff},

        {"find", {"[ENTITY]", 0, 1}, "Find the first request after which an entity matched",
         {with_flag, without_flag, where_flag, param_flag, since_flag, until_flag},
         {"find --where 'Health.hp < 10'", "find hero --with Player --since 1h"},
         run_find},

        {"seek", {"MOMENT", 1, 1}, "Move a replayed world to a moment",
         {},
         {"seek 2", "seek before-raid"},
         run_seek, true},

        {"step", {"[N]", 0, 1}, "Move a replayed world N changes on, or back",
         {},
         {"step -2", "step"},
         run_step, true},

        {"token", {"add|list|remove FILE [NAME]", 2, 3}, "Keep the named tokens of an access file",
         {{"--read", "A,B|all", &A::reads, "The components that it may read (those of --write)"},
          {"--write", "A,B|all", &A::writes, "The components that it may read and write"},
          {"--may", "RIGHTS|all", &A::may, 
           "Any of spawn, despawn, names, schema, history, log and admin"}},
         {"token add access map --read Position,Health --may names > map.token",
          "token add access ops --write all --may all > ops.token", "token list access",
          "token remove access map"},
         run_token},

        {"completion", {"bash|zsh", 1, 1}, "Print a script that makes a shell complete ecsctl",
         {},
         {"completion bash > ecsctl.bash", "completion zsh > _ecsctl"},
         run_completion},
    };
    // clang-format on
    return list;
}

const std::vector<Flag>& global_flags() {
    static const std::vector<Flag> list{
        {"--server", "ADDRESS", &A::server, "[tls:]HOST:PORT, unix:PATH or A,B,C (ECSD_SERVER)"},
        {"--token-file", "FILE", &A::token_file,
         "Read the token from here (ECSD_TOKEN, ECSD_TOKEN_FILE)"},
        {"--tls-ca", "FILE", &A::tls_ca, "Trust these certificates (ECSD_TLS_CA, the system's)"},
        {"--tls-insecure", "", &A::tls_insecure, "Accept any certificate, even an impostor's"},
        {"--json", "", &A::json, "Print JSON Lines on a terminal too, and errors as JSON"},
        {"--timeout", "DURATION", &A::timeout,
         "Give up on a silent server, as in 500ms or 2m (60s)"},
        {"--wait-for", "POSITION", &A::wait_for, "First wait until a replica has come this far"},
        {"--as", "NAME", &A::client_name, "This client's name in the log (ecsctl)"},
        {"--note", "TEXT", &A::note, "Keep this in the journal with any change"},
        {"--journal-all", "", &A::journal_all, "Journal writes to sampled components too"},
        {"--version", "", &A::version, "Print the version"},
        {"--help", "", &A::help, "Print help, with examples"},
    };
    return list;
}

}  // namespace ecsd::cli
