#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/support/game_world.hpp"
#include "commands/history.hpp"

namespace game {

struct Health {
    std::int32_t hp, max;
};

struct Enemy {};

struct Selected {};

}  // namespace game

namespace ecsd::test {

/// A data directory that a real daemon writes, and what a client saw at each of its moments.
class RecordedWorld {
public:
    /// The daemon is left running, at sequence 1.
    explicit RecordedWorld(const std::vector<std::string>& flags = {});

    void start(std::vector<std::string> flags = {});
    void stop(int signal = SIGTERM);

    /// Makes changes of every kind until the world is at `sequence`.
    void play_to(std::uint64_t sequence);

    Client& client() { return *client_; }

    std::uint64_t end() const { return hashes.size() - 1; }

    /// The line with which a replay to that moment must end.
    std::string last_line(std::uint64_t sequence) const;

    /// `ecsd COMMAND DIR FLAGS...`
    std::vector<std::string> command(const std::string& name,
                                     const std::vector<std::string>& flags = {}) const;
    Finished replay(const std::vector<std::string>& flags = {}) const;

    /// The path of the `place`th file whose name starts so.
    std::filesystem::path file(const std::string& prefix, std::size_t place = 0) const;

    /// A path beside the directory.
    std::string beside(const std::string& name) const { return (folder_.path() / name).string(); }

    /// Every file, by name.
    std::map<std::string, std::string> contents() const;

    /// Flips a bit in the payload of a change's record.
    void damage_change(std::uint64_t sequence) const;

    const std::string& directory() const { return directory_; }

    Id id;
    /// By sequence number. Each time lies between its change and the next.
    std::vector<std::string> hashes;
    std::vector<WallTime> times;
    /// Every handle that was issued.
    std::vector<Entity> issued;

private:
    void change();
    void note_moment();

    TemporaryDirectory folder_;
    std::string directory_ = beside("world");
    std::optional<Daemon> daemon_;
    std::optional<Client> client_;
    std::vector<Entity> alive_;
};

Client connect_to(const std::string& address, const std::string& name = "test");

void flip_bit(const std::filesystem::path& file, std::uint64_t offset);

/// The last line of a command that must have succeeded.
std::string last_line_of(const Finished& finished);

/// `STATUS errors`.
std::string refusal_of(const Finished& finished);

}  // namespace ecsd::test
