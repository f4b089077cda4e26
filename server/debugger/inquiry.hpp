#pragma once

#include <string_view>

#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

#include "access/rights.hpp"
#include "history/sink.hpp"
#include "replay/recording.hpp"

namespace ecsd::debugger {

/// A search that has passed `check_search`, and the history that it is put to. Its remarks are the
/// recording's warnings.
struct Inquiry {
    const Search& search;
    const replay::Recording& recording;
    /// Nothing before this moment may be shown.
    Sequence earliest{};
    access::SharedRights rights = access::unrestricted();

    /// As `replay::find_moment`, which it also refuses if it is too early.
    Result<Sequence> find_moment(std::string_view text) const;
};

/// Whether what was asked is at fault, and not the history or the token.
inline bool is_bad_input(const Error& error) {
    return error.code == ErrorCode::invalid_argument ||
           error.code == ErrorCode::invalid_expression ||
           error.code == ErrorCode::unknown_component;
}

/// For a recording: makes its warnings events.
replay::Warn notes_to(events::Sink& sink);

/// Runs any search but a feed.
Result<void> answer(const Inquiry& inquiry, events::Sink& sink);

Result<void> run_history(const Inquiry& inquiry, events::Sink& sink);
Result<void> run_journal(const Inquiry& inquiry, events::Sink& sink);
Result<void> run_diff(const Inquiry& inquiry, events::Sink& sink);
Result<void> run_find(const Inquiry& inquiry, events::Sink& sink);

}  // namespace ecsd::debugger
