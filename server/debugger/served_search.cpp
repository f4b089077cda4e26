#include "debugger/served_search.hpp"

#include "access/disclosure.hpp"
#include "base/failure.hpp"
#include "debugger/feed/feed.hpp"
#include "debugger/inquiry.hpp"
#include "history/encoding/event_encoder.hpp"
#include "history/search_codec.hpp"

namespace ecsd::debugger {
namespace {

Result<void> answer_client(const Search& search, const SearchHost& host, events::Sink& sink) {
    ECSD_TRY(check_search(search));
    if (search.follow) {
        return run_feed(search, host, sink);
    }
    const auto recording = host.open(notes_to(sink));
    ECSD_TRY(recording);
    return answer({search, *recording, host.earliest, host.rights}, sink);
}

}  // namespace

void serve_search(const wire::Search& search, const SearchHost& host) {
    events::Encoder encoder(host.send);
    const auto outcome = answer_client(decode_search(search), host, encoder);
    if (search.follow() && outcome) {
        encoder.flush();
    } else {
        encoder.finish(outcome ? outcome : access::error_shown_to(*host.rights, outcome.error()));
    }
}

}  // namespace ecsd::debugger
