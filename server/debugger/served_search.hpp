#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <protocol_generated.h>

#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "journal/files/archive.hpp"
#include "replay/recording.hpp"
#include "wire/frame.hpp"

namespace ecsd::debugger {

/// What a search needs of the program that runs it. Each call may block.
struct SearchHost {
    /// The history as far as it is committed, and no further.
    std::function<Result<replay::Recording>(replay::Warn)> open;
    /// For a feed: the directory's files as they are now.
    std::function<Result<journal::Archive>()> open_files;
    /// For a feed: waits until a record with a higher index is committed and in the files, and
    /// gives the highest such index. Nothing if the search must end.
    std::function<std::optional<std::uint64_t>(std::uint64_t index)> wait_beyond;
    /// False once the client has gone.
    std::function<bool(const Frame&)> send;
    /// When the search was asked for, which is where a feed starts by default, and the last record
    /// at that time.
    Sequence asked{};
    std::uint64_t asked_index = 0;
    /// Nothing before this moment is shown.
    Sequence earliest{};
    /// Those of the client who asks.
    access::SharedRights rights = access::unrestricted();
};

/// Answers a verified search with `Events` messages. The last is `done`, and has any error, unless
/// the host has ended the search.
void serve_search(const wire::Search& search, const SearchHost& host);

}  // namespace ecsd::debugger
