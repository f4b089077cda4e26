#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <sys/types.h>

#include <ecsd/position.hpp>

#include "commands/limits.hpp"

// What the daemon and a reader say to each other. Both are the same executable, so a struct can
// travel as its bytes.
//
// The daemon sends a `ReaderTask`, the directory's path, the asker's `wire::Rights` and the
// question. The reader answers in the frames of the protocol, and ends with status 0 if it has said
// all that it had to.

namespace ecsd::net {

/// Under this name the executable is a reader.
inline constexpr const char* reader_program_name = "ecsd-reader";
/// A reader's socket to the daemon, and the data directory.
inline constexpr int reader_socket = 0;
inline constexpr int reader_directory = 3;

enum class ReaderKind : std::uint8_t {
    /// The question is a moment. A `Hello` follows it, and then the client's frames.
    moment,
    /// The question is the client's `Hello`.
    search,
    /// A search that follows the journal. Each time that it sends an empty frame, it is sent the
    /// index of the last committed record, as soon as that is not the one that it knows.
    feed,
    /// The server's own question. The answer is one `Reply` with `Bytes`.
    job,
};

struct ReaderTask {
    ReaderKind kind{};
    pid_t daemon = 0;
    /// The last journal record that it may show.
    std::uint64_t last_index = 0;
    /// The moment at which it was asked for, which that record has.
    Sequence asked{};
    /// It shows nothing from before this moment.
    std::optional<Sequence> earliest;
    std::uint64_t memory_bytes = 0;

    // So that a client finds the past served as the present is.
    Id world;
    std::uint64_t epoch = 0;
    std::uint64_t connection = 0;
    commands::Limits request_limits;
    std::uint64_t frame_bytes = 0;

    std::size_t path_bytes = 0;
    std::size_t rights_bytes = 0;
    std::size_t question_bytes = 0;
};

static_assert(std::is_trivially_copyable_v<ReaderTask>);

}  // namespace ecsd::net
