#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace ecsd::cli {

/// One line on standard error that is redrawn in place, and erased at the end. It appears only on
/// a terminal, and only once the work has lasted long enough to need it.
class Progress {
public:
    explicit Progress(bool wanted = true);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// `Reading: 1,200 entities (40%)`, with no share if `whole` is 0. Redraws ten times a second
    /// at most, unless the phase is new. `phase` must outlive this.
    void show(std::string_view phase, std::uint64_t entities, std::uint64_t part = 0,
              std::uint64_t whole = 0);
    /// `Copying: 12 MiB (40%)`.
    void show_bytes(std::string_view phase, std::uint64_t part, std::uint64_t whole);

    static constexpr std::string_view erase_line = "\r\x1B[K";

private:
    bool begin_drawing(std::string_view phase);

    bool enabled_;
    /// Empty until something has been drawn.
    std::string_view phase_;
    std::chrono::steady_clock::time_point next_;
};

}  // namespace ecsd::cli
