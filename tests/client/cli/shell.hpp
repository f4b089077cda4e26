#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/daemon/daemon.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::test {

/// A user's shell: `ecsctl` is on the path and points at a daemon of its own, and the working
/// directory holds copies of the samples.
class Shell {
public:
    explicit Shell(const std::vector<std::string>& daemon_flags = {});

    /// Defines `game.fbs` and imports `village.jsonl`.
    void load_village() const;

    std::vector<std::string> command(const std::string& script) const;

    Finished run(const std::string& script, std::string_view input = {}) const;

    /// The output of a script that must succeed and print no errors, without its last line break.
    std::string out(const std::string& script, std::string_view input = {}) const;

    /// `STATUS message`, for a script that must print nothing else.
    std::string refusal(const std::string& script, std::string_view input = {}) const;

    Daemon daemon;
    TemporaryDirectory folder;
};

}  // namespace ecsd::test
