#include "printer.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include <unistd.h>

#include "failure.hpp"
#include "recording.hpp"
#include "text.hpp"
#include "value_writer.hpp"
#include "wall_time.hpp"

namespace ecsd::inspect {
namespace {

constexpr std::size_t buffer_bytes = 64 * kibibyte;
/// So that a rare line does not wait for the end of a long journal.
constexpr std::uint32_t headings_per_flush = 1024;

JsonObject json_of(const Heading& heading) {
    JsonObject object;
    object.number("sequence", ecsd::number(heading.sequence));
    if (heading.time) {
        object.text("time", replay::to_rfc_3339(*heading.time));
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
        text += "  " + replay::to_rfc_3339(*heading.time);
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

std::string json_string(std::string_view text) {
    std::string json;
    write_json_string(json, text);
    return json;
}

void warn(std::string_view message) {
    std::fputs(fmt::format("ecsd: {}\n", printable(message)).c_str(), stderr);
}

JsonObject& JsonObject::json(std::string_view key, std::string_view value) {
    text_.append(text_.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value);
    return *this;
}

JsonObject& JsonObject::texts(std::string_view key, std::span<const std::string> values) {
    std::string array = "[";
    for (const auto& value : values) {
        array.append(array.size() > 1 ? "," : "").append(json_string(value));
    }
    return json(key, array + ']');
}

Printer::Printer(bool force_json)
    : is_terminal_(::isatty(STDOUT_FILENO) != 0), json_(force_json || !is_terminal_) {
    std::signal(SIGPIPE, SIG_IGN);
}

void Printer::introduce(const Heading& heading) {
    heading_ = heading;
    is_heading_new_ = true;
    if (!buffer_.empty() && ++waited_ >= headings_per_flush) {
        flush();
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
    buffer_.append(line) += '\n';
    if (is_terminal_ || buffer_.size() >= buffer_bytes) {
        flush();
    }
}

void Printer::flush() {
    if (is_open() && (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) != buffer_.size() ||
                      std::fflush(stdout) != 0)) {
        error_number_ = errno;
    }
    buffer_.clear();
    waited_ = 0;
}

Result<void> Printer::finish(const Result<void>& outcome) {
    flush();
    if (is_open()) {
        return outcome;
    }
    if (error_number_ == EPIPE) {
        return {};
    }
    return failure(ErrorCode::invalid_argument, "cannot write to standard output: {}",
                   std::strerror(error_number_));
}

}  // namespace ecsd::inspect
