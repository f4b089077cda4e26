#include "debugger/request_summary.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "debugger/change_record.hpp"
#include "debugger/emitting/command_emitter.hpp"
#include "debugger/emitting/definitions.hpp"
#include "history/printing/printer.hpp"

namespace ecsd::debugger {
namespace {

std::string within_line_limit(std::string_view line) {
    if (line.size() <= most_summary_line_bytes) {
        return std::string(line);
    }
    constexpr std::string_view ellipsis = "...";
    return std::string(start_of(line, most_summary_line_bytes - ellipsis.size())).append(ellipsis);
}

/// Collects the first few lines of a request's operations.
class Summary final : public events::Sink {
public:
    explicit Summary(const replay::Player& player) : player_(player) {}

    void take(events::Event event) override { writer_.write(event); }

    void add(const records::Operation& operation, world::WorldTime now) {
        const Catalog& catalog = player_.world().catalog();
        std::visit(Overloaded{[&](const records::Define& define) {
                                  out_.emit(events::Kind::define,
                                            events::Definition{define.definition});
                              },
                              [&](const records::Redefine& redefine) {
                                  for (const auto& change : redefine.changes) {
                                      add(change);
                                  }
                              },
                              [&](const auto& command) {
                                  if (records::check_operation(operation, catalog)) {
                                      CommandEmitter(out_, catalog, now).emit(command);
                                  } else {
                                      writer_.text("change",
                                                   "a component that this request then migrates");
                                  }
                              }},
                   operation);
    }

    bool is_cut() const { return !writer_.is_open(); }

    std::vector<std::string> lines;

private:
    void add(const world::Redefinition& change) {
        const auto earlier = player_.earlier_components();
        const auto from = std::ranges::find(earlier, change.from, &Component::id);
        if (from != earlier.end() && change.to) {
            emit_redefinition(out_, *from, *change.to);
        } else if (from != earlier.end()) {
            out_.emit(events::Kind::undefine, events::Definition{*from});
        } else if (change.to) {
            out_.emit(events::Kind::redefine, events::Definition{*change.to});
        } else {
            writer_.text("undefine", "a component, which `ecsd journal` names");
        }
    }

    bool keep(std::string_view line) {
        const bool has_room = lines.size() < most_summary_lines;
        if (has_room) {
            lines.push_back(within_line_limit(line));
        }
        return has_room;
    }

    const replay::Player& player_;
    Emitter out_{*this, PastSight{}};
    events::LineWriter writer_{events::LineWriter::Form::text,
                               [this](std::string_view line) { return keep(line); }};
};

}  // namespace

std::vector<std::string> summarise_request(const journal::Record& change,
                                           const replay::Player& player) {
    Summary summary(player);
    std::size_t left_out = 0;
    const auto read = ChangeReader{}.for_each(change, [&](const auto& operation) {
        if (!summary.is_cut()) {
            summary.add(operation, change.world_time);
        }
        left_out += summary.is_cut() ? 1 : 0;
        return Result<void>{};
    });
    auto lines = std::move(summary.lines);
    if (!read) {
        lines.push_back(within_line_limit(printable(read.error().message)));
    } else if (summary.is_cut()) {
        lines.push_back(fmt::format("... and {} more, which `ecsd journal` lists", left_out));
    }
    return lines;
}

}  // namespace ecsd::debugger
