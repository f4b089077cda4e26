#include "debugger/printer.hpp"

#include <cstdio>
#include <utility>

#include <unistd.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "replay/recording.hpp"

namespace ecsd::debugger {
namespace {

/// So that a rare line does not wait for the end of a long journal.
constexpr std::uint32_t headings_per_flush = 1024;

JsonObject json_of(const Heading& heading) {
    JsonObject object;
    object.number("sequence", ecsd::number(heading.sequence));
    if (heading.time) {
        object.text("time", to_rfc_3339(*heading.time));
    }
    if (const auto& origin = heading.origin) {
        object.text("client", origin->client)
            .text("client_id", to_string(origin->id))
            .text("address", origin->address)
            .number("connection", origin->connection)
            .text("note", origin->note);
    }
    return object;
}

std::string text_of(const Heading& heading) {
    auto text = std::to_string(ecsd::number(heading.sequence));
    if (heading.time) {
        text += "  " + to_rfc_3339(*heading.time);
    }
    if (const auto& origin = heading.origin) {
        text += "  " + json_string(origin->client);
        text += heading.is_from_server()
                    ? " (the server itself)"
                    : fmt::format(" (id {}, {}, connection {})", to_string(origin->id),
                                  printable(origin->address), origin->connection);
        text += origin->note.empty() ? "" : "  note " + json_string(origin->note);
    }
    return text;
}

}  // namespace

void warn(std::string_view message) {
    std::fputs(fmt::format("ecsd: {}\n", printable(message)).c_str(), stderr);
}

Printer::Printer(bool force_json)
    : is_terminal_(::isatty(STDOUT_FILENO) != 0), json_(force_json || !is_terminal_) {}

void Printer::introduce(const Heading& heading) {
    heading_ = heading;
    is_heading_new_ = true;
    if (output_.needs_flush() && ++waited_ >= headings_per_flush) {
        output_.flush();
    }
}

JsonObject Printer::start(std::string_view kind) {
    if (std::exchange(is_heading_new_, false)) {
        heading_json_ = json_of(*heading_);
    }
    return JsonObject(heading_json_).text("kind", kind);
}

void Printer::text(std::string_view kind, std::string_view rest) {
    if (std::exchange(is_heading_new_, false)) {
        write(text_of(*heading_));
    }
    write(fmt::format("{}{:7} {}", heading_ ? "    " : "", kind, rest));
}

void Printer::write(std::string_view line) {
    if (sink_) {
        sink_(line);
        return;
    }
    if (!output_.needs_flush()) {
        waited_ = 0;
    }
    output_.line(line);
    if (is_terminal_) {
        output_.flush();
    }
}

Result<void> Printer::finish(const Result<void>& outcome) {
    ECSD_TRY(output_.finish());
    return is_open() ? outcome : Result<void>{};
}

}  // namespace ecsd::debugger
