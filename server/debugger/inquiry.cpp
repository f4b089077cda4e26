#include "debugger/inquiry.hpp"

#include <string>

#include "base/failure.hpp"
#include "replay/moment.hpp"
#include "replay/served_past.hpp"

namespace ecsd::debugger {

Result<Sequence> Inquiry::find_moment(std::string_view text) const {
    auto moment = replay::find_moment(recording, text);
    ECSD_TRY(moment);
    ECSD_TRY(replay::check_since(*moment, earliest));
    return moment;
}

replay::Warn notes_to(events::Sink& sink) {
    return [&sink](std::string_view text) {
        sink.take({.kind = events::Kind::remark, .detail = events::Remark{std::string{text}}});
    };
}

Result<void> answer(const Inquiry& inquiry, events::Sink& sink) {
    switch (inquiry.search.kind) {
        case Search::Kind::history:
            return run_history(inquiry, sink);
        case Search::Kind::journal:
            return run_journal(inquiry, sink);
        case Search::Kind::diff:
            return run_diff(inquiry, sink);
        case Search::Kind::find:
            return run_find(inquiry, sink);
    }
    broken_invariant("a search that was checked has a known kind");
}

}  // namespace ecsd::debugger
