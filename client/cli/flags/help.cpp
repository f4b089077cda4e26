#include "cli/flags/help.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace ecsd::cli {
namespace {

/// A word of the usage lines, and what it stands for.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> terms{{
    {"ENTITY", "ENTITY is a handle, such as 12v3, or a name.\n"},
    {"MOMENT", "MOMENT is a sequence number, a label, an RFC 3339 time, or how long ago: 1h.\n"},
    {"VALUE...",
     "VALUE is a whole component (Position='{\"x\":1}', the rest zero), one field\n"
     "(Health.hp=5), a tag (Enemy), text (Label=hello), elements (Inventory='[3,7]')\n"
     "or an edit of them ('Inventory[0]=9', Inventory+=3, Inventory-=7).\n"},
    {"ASSIGNMENTS",
     "ASSIGNMENTS set fields or vectors with = += -= *= or /=, and have ; between\n"
     "them. With no ENTITY they apply to every match that has what they read.\n"},
    {"[ENTITY] ", "Give either an ENTITY, or --with or --where to change every match.\n"},
    {"export [FLAGS] [ENTITY]\n",
     "With an ENTITY, it prints that and all that would be despawned with it.\n"},
    {"AGGREGATE",
     "AGGREGATE is count(), or count, sum, min, max or avg of a value. It may end with\n"
     "\"as NAME\", and so may a key.\n"},
    {"KEYS", "KEYS are values such as Health.hp or @name, with commas between them.\n"},
    {"RIGHTS",
     "add prints the new token, of which FILE keeps only a hash. ecsd --access FILE\n"
     "reads it at the start and on SIGHUP. RIGHTS are these, with commas between them:\n"
     "  spawn, despawn  create entities; destroy them or set their time to live\n"
     "  names           see and use entities' names\n"
     "  schema          define and migrate the components that it may write\n"
     "  history         search and read the past, and follow the journal\n"
     "  log             read the log and statistics\n"
     "  admin           snapshot, mark, back up, and move a replay\n"},
    {"COLLECTION", "A COLLECTION runs from its oldest element to its newest.\n"},
    {"DURATION", "DURATION is a number and a unit, such as 500ms, 5s, 2m or 1h.\n"},
    {"EXPRESSION",
     "EXPRESSION compares values (== != < <= > >= in contains) or names a component\n"
     "that must be there, with and, or, not and parentheses. A value may use + - * /,\n"
     "functions, @entity, @name, @ttl, and -> to follow a handle. Never paste a\n"
     "variable into it: write $NAME, in single quotes, and give --param NAME=VALUE.\n"},
}};

std::string flag_section(std::string_view title, const std::vector<Flag>& flags) {
    std::size_t width = 0;
    for (const auto& flag : flags) {
        width = std::max(width, flag.name.size() + 1 + flag.value.size());
    }
    auto text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
    for (const auto& flag : flags) {
        text += fmt::format("  {:{}}  {}\n", fmt::format("{} {}", flag.name, flag.value), width,
                            flag.help);
    }
    return text;
}

std::string example_section(const std::vector<std::string_view>& examples) {
    std::string text = "\nExamples:\n";
    for (const auto example : examples) {
        text += fmt::format("  ecsctl {}\n", example);
    }
    return text;
}

std::string program_page() {
    std::string text =
        "Read and change the world of an ecsd server.\n\n"
        "Usage: ecsctl COMMAND [FLAGS] [ARGUMENTS]\n\nCommands:\n";
    for (const auto& command : commands()) {
        text += fmt::format("  {:10}  {}\n", command.name, command.summary);
    }
    return text + flag_section("Global flags", global_flags()) +
           example_section({"define game.fbs", "import village.jsonl",
                            "query --with Position,Enemy --where 'Health.hp < 10'",
                            "spawn --help"}) +
           "\nExit status: 0 done, 1 refused, 2 bad usage or input, 3 no connection.\n";
}

}  // namespace

std::string usage(const Command& command) {
    return fmt::format("ecsctl {}{}{}{}", command.name, command.flags.empty() ? "" : " [FLAGS]",
                       command.operands.spelling.empty() ? "" : " ", command.operands.spelling);
}

std::string help_page(const Command* command) {
    if (command == nullptr) {
        return program_page();
    }
    auto text = fmt::format("{}.\n\nUsage: {}\n{}", command->summary, usage(*command),
                            flag_section("Flags", command->flags));
    std::string meanings;
    for (const auto& [term, meaning] : terms) {
        meanings += text.find(term) != std::string::npos ? meaning : "";
    }
    return text + (meanings.empty() ? "" : "\n") + meanings + example_section(command->examples) +
           flag_section("Global flags", global_flags());
}

}  // namespace ecsd::cli
