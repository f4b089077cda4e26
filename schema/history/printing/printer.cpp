#include "history/printing/printer.hpp"

#include <cstdio>
#include <variant>

#include <unistd.h>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "sheet/csv_writer.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::events {
namespace {

JsonObject heading_json(const Heading& heading) {
    JsonObject object;
    object.number("sequence", ecsd::number(heading.sequence));
    if (heading.time) {
        object.text("time", to_rfc_3339(*heading.time));
    }
    if (const auto& origin = heading.origin) {
        object.text_if_any("token", origin->token);
        object.text("client", origin->client)
            .text("client_id", to_string(origin->id))
            .text("address", origin->address)
            .number("connection", origin->connection)
            .text("note", origin->note);
    }
    return object;
}

std::string heading_text(const Heading& heading) {
    auto text = std::to_string(ecsd::number(heading.sequence));
    if (heading.time) {
        text += "  " + to_rfc_3339(*heading.time);
    }
    if (const auto& origin = heading.origin) {
        // The token comes before all that a client can choose, and only it has no quotes.
        text += origin->token.empty() ? "" : "  token " + printable(origin->token);
        text += "  " + json_string(origin->client);
        text += origin->client == server_name
                    ? " (the server itself)"
                    : fmt::format(" (id {}, {}, connection {})", to_string(origin->id),
                                  printable(origin->address), origin->connection);
        text += origin->note.empty() ? "" : "  note " + json_string(origin->note);
    }
    return text;
}

void write_mark(LineWriter& out, Kind kind, const Mark& mark) {
    if (out.wants_json()) {
        auto line = out.start(kind).text("label", mark.label);
        out.json(kind == Kind::mark ? line.boolean("kept", mark.kept) : line);
    } else {
        out.text(kind, printable(mark.label) + (mark.kept ? " (kept)" : ""));
    }
}

void write_bare(LineWriter& out, Kind kind) {
    if (out.wants_json()) {
        out.json(out.start(kind));
    } else {
        out.text(kind, kind == Kind::start ? "of the server" : "values only");
    }
}

}  // namespace

void LineWriter::write(const Event& event) {
    if (event.heading && event.heading != heading_) {
        heading_ = event.heading;
        is_heading_new_ = true;
        heading_json_ = wants_json() ? heading_json(*heading_) : JsonObject{};
    }
    position_ = event.position;
    std::visit(
        Overloaded{[&](std::monostate) { write_bare(*this, event.kind); }, [](const Remark&) {},
                   [&](const Mark& mark) { write_mark(*this, event.kind, mark); },
                   [&](const auto& detail) { write_lines(*this, event.kind, detail); }},
        event.detail);
}

JsonObject LineWriter::start(Kind kind) const {
    return JsonObject(heading_json_).text("kind", to_string(kind));
}

void LineWriter::json(JsonObject line, bool is_last) {
    if (is_last && position_) {
        line.text("position", to_string(*position_));
    }
    is_open_ = write_(line.finish());
}

void LineWriter::text(std::string_view kind, std::string_view rest) {
    if (std::exchange(is_heading_new_, false)) {
        write_(heading_text(*heading_));
    }
    is_open_ = write_(fmt::format("{}{:7} {}", heading_ ? "    " : "", kind, rest));
}

Printer::Printer(std::string_view program, bool force_json)
    : program_(program),
      is_terminal_(::isatty(STDOUT_FILENO) != 0),
      lines_(force_json || !is_terminal_ ? LineWriter::Form::json : LineWriter::Form::text,
             [this](std::string_view line) { return print(line); }) {}

void Printer::use_csv(const Search& search, HistorySheet::ExpectedColumns expected) {
    sheet_.emplace(search, csv_destination_of(STDOUT_FILENO), std::move(expected));
}

void Printer::take(Event event) {
    if (const auto* remark = event.remark()) {
        output_.flush();
        std::fputs(fmt::format("{}: {}\n", program_, printable(remark->text)).c_str(), stderr);
        return;
    }
    has_printed_ = true;
    if (!sheet_) {
        lines_.write(event);
    } else if (sheet_outcome_) {
        sheet_outcome_ = sheet_->add(event);
    }
}

bool Printer::print(std::string_view line) {
    output_.line(line);
    if (is_terminal_) {
        output_.flush();
    }
    return output_.is_open();
}

Result<void> Printer::finish(const Result<void>& outcome) {
    ECSD_TRY(sheet_outcome_);
    if (sheet_ && (outcome || has_printed_)) {
        ECSD_TRY(std::move(*sheet_).finish([this](std::string_view row) {
            output_.write(row);
            return output_.is_open();
        }));
    }
    ECSD_TRY(output_.finish());
    return is_open() ? outcome : Result<void>{};
}

}  // namespace ecsd::events
