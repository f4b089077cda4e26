#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace ecsd::log {

enum class Level : std::uint8_t { debug, info, warn, error };

/// Who may read a line, apart from those from whom nothing in the world is hidden.
struct Readers {
    /// It quotes nothing of the world, and nothing that a client has said.
    bool everyone = false;
    /// The `Source::token` of the client that it is from or about.
    std::string token{};
};

struct Line {
    std::uint64_t number = 0;  ///< From 1, with no gaps.
    std::chrono::system_clock::time_point time;
    Level level = Level::info;
    std::string source;
    std::string text;  ///< May hold control characters: escape it for a terminal.
    Readers readers{};
};

/// A client, as the log knows it.
struct Source {
    std::string_view name;
    std::string_view host;  ///< Without the port, so that reconnecting earns no new allowance.
    /// Its digest, once the client has been admitted. A name may pass to another token.
    std::string_view token{};
};

}  // namespace ecsd::log
