#include "commands/request.hpp"

#include "base/note.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "commands/command_table.hpp"

namespace ecsd::commands {

std::uint64_t Request::command_count() const {
    std::uint64_t commands = 0;
    for (const Frame& frame : frames) {
        commands += elements(frame.message().body_as_Request()->commands()).size();
    }
    return commands;
}

Result<void> Request::check(const Limits& limits, std::string_view server_feature) const {
    for (const Frame& frame : frames) {
        const auto& part = *frame.message().body_as_Request();
        for (const auto* feature : elements(part.features())) {
            const auto name = view(feature);
            if (name != field_attributes_feature && name != enum_renames_feature &&
                (server_feature.empty() || name != server_feature)) {
                return failure(ErrorCode::unsupported_feature, "this server lacks the feature {}",
                               in_quotes(name));
            }
        }
    }
    if (const auto commands = command_count(); commands > limits.commands) {
        return failure(ErrorCode::limit_exceeded, "the request has {} commands; the limit is {}",
                       commands, limits.commands);
    }
    return check_note(view(last().note()));
}

bool Request::has_writes() const {
    for (const Frame& frame : frames) {
        for (const auto* command : elements(frame.message().body_as_Request()->commands())) {
            if (is_write(*command)) {
                return true;
            }
        }
    }
    return false;
}

const wire::Command* Request::history_command() const {
    const auto& commands = elements(last().commands());
    return frames.size() == 1 && commands.size() == 1 && is_about_history(*commands[0])
               ? commands[0]
               : nullptr;
}

}  // namespace ecsd::commands
