#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "commands/store.hpp"
#include "flags/options.hpp"
#include "output/standard_output.hpp"

namespace ecsd {

/// `1 record`, `2 records`.
std::string counted(std::uint64_t count, std::string_view noun);

/// What `replay` and `repair` print on standard output. Each line goes out at once.
class Findings {
public:
    /// It is made printable.
    void say(std::string_view line);
    void say_world_is_made(std::string_view directory);

    /// Ends with the sequence number and the state hash. Fails if any line was not written.
    Result<ExitStatus> finish(const commands::Store& store);

private:
    StandardOutput output_;
    bool is_world_made_ = false;
};

}  // namespace ecsd
