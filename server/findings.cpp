#include "findings.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "world/state_hash.hpp"

namespace ecsd {

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void Findings::say(std::string_view line) {
    output_.line(printable(line));
    output_.flush();
}

void Findings::say_world_is_made(std::string_view directory) {
    is_world_made_ = true;
    say(fmt::format("made a new world; serve it with `ecsd --data {}`", directory));
}

Result<ExitStatus> Findings::finish(const commands::Store& store) {
    say(fmt::format("sequence {} hash {}", number(store.sequence()),
                    world::state_hash(store.world())));
    if (const auto written = output_.finish(); !written) {
        return failure(written.error().code, "{}{}", written.error().message,
                       is_world_made_ ? ". The new world itself was made" : "");
    }
    return ExitStatus::done;
}

}  // namespace ecsd
