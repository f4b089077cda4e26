#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "support/daemon/daemon.hpp"

namespace ecsd::test {

struct Health {
    int hp;
    int max;

    friend bool operator==(const Health&, const Health&) = default;
};

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text);

/// The text of a key in a line of JSON, without its quotes. The value must be simple.
std::string member(const std::string& line, const std::string& key);

/// A daemon that keeps its world in `world`, within a folder that has copies of the samples, and a
/// shell there with `ecsd` and `ecsctl` on its path.
class Desk {
public:
    explicit Desk(std::vector<std::string> daemon_flags = {});

    void restart();
    Client connect(const std::string& name) const;

    std::vector<std::string> command(const std::string& script) const;
    Finished run(const std::string& script) const;

    /// The output of a script that must succeed and print no errors.
    std::string out(const std::string& script) const;

    /// All that a script shows on a terminal.
    std::string screen(const std::string& script) const;

    /// The same without headings and indents, and with times to live cut to whole hundreds of
    /// seconds: `3599.98s` is `35xx`. It starts with a line break, as a raw string would.
    std::string text(const std::string& script) const;

    /// What `ecsd find world` finds, as `5 match 6v1 1`: sequence, kind, entity and count. Or else
    /// its status.
    std::string found(const std::string& arguments) const;

    /// Each line of JSON as its sequence number, its client, and all from `kind` on, with no double
    /// quotes: `2 ecsctl despawn,entity:0v1`. Then each error line, and the status unless it is 0.
    Lines brief(const std::string& script) const;

    TemporaryDirectory folder;
    std::optional<Daemon> daemon;

private:
    std::vector<std::string> flags_;
};

}  // namespace ecsd::test

template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::Health> = "game.Health";
