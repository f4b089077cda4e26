#include "commands/request.hpp"

#include "commands/command_table.hpp"

namespace ecsd::commands {
namespace {

template <class Test>
bool has_command(const Request& request, Test test) {
    for (const Frame& frame : request.frames) {
        for (const auto* command : elements(frame.message().body_as_Request()->commands())) {
            if (test(*command)) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

std::uint64_t Request::command_count() const {
    std::uint64_t commands = 0;
    for (const Frame& frame : frames) {
        commands += elements(frame.message().body_as_Request()->commands()).size();
    }
    return commands;
}

bool Request::has_writes() const {
    return has_command(*this, is_write);
}

bool Request::has_reads() const {
    return has_command(
        *this, [](const wire::Command& command) { return traits_of(command).only_looks(); });
}

Result<void> Request::check_rights() const {
    std::optional<std::uint32_t> index;
    return for_each_command(index, [&](const wire::Command& command) -> Result<void> {
        const access::Needs& needs = traits_of(command).needs;
        if (needs.are_met_by(*rights)) {
            return {};
        }
        const std::string_view name = wire::EnumNameAction(command.action_type());
        Error refusal = needs.refusal(*rights, name.empty() ? "unknown commands" : name);
        refusal.command = index;
        return refusal;
    });
}

const wire::Command* Request::history_command() const {
    const auto& commands = elements(last().commands());
    return frames.size() == 1 && commands.size() == 1 && is_about_history(*commands[0])
               ? commands[0]
               : nullptr;
}

}  // namespace ecsd::commands
