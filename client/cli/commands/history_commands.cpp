#include <cstdint>
#include <numeric>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/backup_folder.hpp"
#include "cli/commands/commands.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/progress.hpp"
#include "json/json_object.hpp"
#include "notation/operand_text.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

JsonObject json_of(const Moment& moment) {
    JsonObject json;
    json.number("sequence", number(moment.sequence)).text("time", to_rfc_3339(moment.time));
    json.text_if_any("token", moment.token);
    if (!moment.client.empty()) {
        json.text("client", moment.client)
            .text("client_id", to_string(moment.client_id))
            .text("address", moment.address)
            .text("note", moment.note)
            .array("commands", moment.commands, json_string);
    }
    return json;
}

std::string text_of(std::string_view lead, const Moment& moment) {
    auto text =
        fmt::format("{} sequence {}, {}", lead, number(moment.sequence), to_rfc_3339(moment.time));
    if (!moment.token.empty()) {
        text += ", with token " + moment.token;
    }
    if (!moment.client.empty()) {
        text += fmt::format(", by {} at {}", json_string(moment.client), moment.address);
    }
    if (!moment.note.empty()) {
        text += ": " + json_string(moment.note);
    }
    text = printable(text);
    for (const auto& line : moment.commands) {
        text += "\n    " + printable(line);
    }
    return text;
}

template <class Ask>
Result<void> print_moment(const Arguments& arguments, Output& output, std::string_view lead,
                          Ask ask) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const Result<Moment> moment = ask(*client);
    ECSD_TRY(moment);
    warn_if_samples_gone(*moment);
    output.line(output.wants_json() ? json_of(*moment).finish() : text_of(lead, *moment));
    return {};
}

std::uint64_t total_bytes(const Backup& backup) {
    return std::accumulate(backup.files.begin(), backup.files.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const auto& file) { return sum + file.bytes; });
}

Result<Backup> copy_into(BackupFolder& folder, Client& client) {
    Progress progress;
    std::uint64_t copied = 0;
    return client.backup(
        [&](const Backup& backup, std::size_t file, std::span<const std::byte> piece) {
            copied += piece.size();
            progress.show_bytes("Copying", copied, total_bytes(backup));
            return folder.add(backup, file, piece);
        });
}

/// A backup belongs to one connection. So after a restart or a failover, it starts again.
Result<Backup> take_backup(const std::string& path, const Arguments& arguments) {
    constexpr int max_attempts = 3;
    for (int attempt = 1;; ++attempt) {
        BackupFolder folder(path);
        ECSD_TRY(folder.open());
        auto client = connect_to_server(arguments);
        ECSD_TRY(client);
        auto backup = copy_into(folder, *client);
        if (backup) {
            folder.keep();
        }
        if (backup || backup.error().code != ErrorCode::no_connection || !client->is_open() ||
            attempt == max_attempts) {
            return backup;
        }
    }
}

}  // namespace

Result<void> run_snapshot(const Arguments& arguments, Output& output) {
    return print_moment(arguments, output, "Took a snapshot of",
                        [](Client& client) { return client.snapshot(); });
}

Result<void> run_mark(const Arguments& arguments, Output& output) {
    const auto& label = arguments.operands.front();
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto moment = client->mark(label, {.keep = arguments.keep});
    ECSD_TRY(moment);
    output.line(output.wants_json()
                    ? json_of(*moment).text("label", label).boolean("kept", arguments.keep).finish()
                    : text_of("Marked", *moment));
    return {};
}

Result<void> run_unmark(const Arguments& arguments, Output& output) {
    const auto& label = arguments.operands.front();
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto moment = client->unmark(label);
    ECSD_TRY(moment);
    output.line(output.wants_json() ? json_of(*moment).text("label", label).finish()
                                    : text_of("Unmarked", *moment));
    return {};
}

Result<void> run_seek(const Arguments& arguments, Output& output) {
    return print_moment(arguments, output, "At",
                        [&](Client& client) { return client.seek(arguments.operands.front()); });
}

Result<void> run_step(const Arguments& arguments, Output& output) {
    const auto count = arguments.operands.empty()
                           ? std::int64_t{1}
                           : parse_integer("N", arguments.operands.front(), INT64_MIN, INT64_MAX);
    ECSD_TRY(count);
    return print_moment(arguments, output, "At",
                        [&](Client& client) { return client.step(*count); });
}

Result<void> run_backup(const Arguments& arguments, Output& output) {
    const auto& path = arguments.operands.front();
    const auto backup = take_backup(path, arguments);
    ECSD_TRY(backup);

    const auto sequence = number(backup->sequence);
    const auto bytes = total_bytes(*backup);
    output.line(output.wants_json() ? JsonObject{}
                                          .number("sequence", sequence)
                                          .number("files", backup->files.size())
                                          .number("bytes", bytes)
                                          .finish()
                                    : fmt::format("Backed up sequence {} to {} ({}).", sequence,
                                                  printable(path), byte_size(bytes)));
    return {};
}

}  // namespace ecsd::cli
