#include "server/replay/recorded_world.hpp"

#include <fstream>

#include <fmt/format.h>

#include "replay/recording.hpp"
#include "replay/segment_scan.hpp"

namespace ecsd::test {

namespace fs = std::filesystem;

RecordedWorld::RecordedWorld(const std::vector<std::string>& flags) {
    start(flags);
    id = client().server().world;
    note_moment();
    client()
        .define(
            {value_component("game.Health", {{"hp", FieldType::int32}, {"max", FieldType::int32}}),
             {.name = "game.Enemy"},
             {.name = "game.Selected", .sparse = true}})
        .value();
    note_moment();
}

void RecordedWorld::start(std::vector<std::string> flags) {
    flags.insert(flags.end(), {"--data", directory_});
    client_ = connect_to(daemon_.emplace(flags).address(), "combat");
}

void RecordedWorld::stop(int signal) {
    client_.reset();
    REQUIRE(daemon_->stop(signal).status == (signal == SIGTERM ? 0 : 128 + signal));
}

void RecordedWorld::play_to(std::uint64_t sequence) {
    while (end() < sequence) {
        change();
        note_moment();
    }
}

void RecordedWorld::change() {
    const auto hp = static_cast<std::int32_t>(hashes.size());
    switch ((hashes.size() - 2) % 6) {
        case 0:
            for (const Entity entity :
                 client().spawn(2, {game::Health{hp, 99}, type<game::Enemy>}).value()) {
                alive_.push_back(entity);
                issued.push_back(entity);
            }
            break;
        case 1:
            client().set(Filter{.where = "Health.hp > 0"}, game::Health{hp, 50}).value();
            break;
        case 2:
            client().rename(alive_.back(), {fmt::format("grunt {}", hp)}).value();
            break;
        case 3:
            client().set(alive_.back(), type<game::Selected>).value();
            break;
        case 4:
            client().remove<game::Enemy>(alive_.back()).value();
            break;
        default:
            client().despawn(alive_.front()).value();
            alive_.erase(alive_.begin());
    }
}

void RecordedWorld::note_moment() {
    times.push_back(
        std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now()));
    hashes.push_back(client().hash().value());
    REQUIRE(client().position().sequence == Sequence{end()});
}

std::string RecordedWorld::last_line(std::uint64_t sequence) const {
    return fmt::format("sequence {} hash {}", sequence, hashes.at(sequence));
}

std::vector<std::string> RecordedWorld::command(const std::string& name,
                                                const std::vector<std::string>& flags) const {
    std::vector<std::string> arguments{ECSD_PROGRAM, name, directory_};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return arguments;
}

Finished RecordedWorld::replay(const std::vector<std::string>& flags) const {
    return run(command("replay", flags));
}

fs::path RecordedWorld::file(const std::string& prefix, std::size_t place) const {
    for (const auto& [name, content] : contents()) {
        if (name.starts_with(prefix) && place-- == 0) {
            return fs::path(directory_) / name;
        }
    }
    throw std::runtime_error("too few files start with " + prefix);
}

std::map<std::string, std::string> RecordedWorld::contents() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(directory_)) {
        files[entry.path().filename().string()] = read_file(entry.path());
    }
    return files;
}

void RecordedWorld::damage_change(std::uint64_t sequence) const {
    bool is_found = false;
    for (const auto& segment : replay::open_archive(directory_).value().segments) {
        const auto on_record = [&](const journal::Record& record, std::uint64_t offset) {
            if (record.kind == journal::RecordKind::change &&
                record.sequence == Sequence{sequence}) {
                flip_bit(segment.path, offset + 1);
                is_found = true;
            }
            return true;
        };
        replay::scan_segment(segment, {on_record, [](replay::Gap) { return true; }});
    }
    REQUIRE(is_found);
}

Client connect_to(const std::string& address, const std::string& name) {
    return connect({.address = address, .name = name}).value();
}

void flip_bit(const fs::path& file, std::uint64_t offset) {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    const auto byte = stream.seekg(static_cast<std::streamoff>(offset)).get();
    stream.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 0x10)).flush();
    REQUIRE(stream.good());
}

std::string last_line_of(const Finished& finished) {
    INFO(finished.out << finished.err);
    REQUIRE(finished.status == 0);
    REQUIRE(finished.out.ends_with('\n'));
    const auto text = finished.out.substr(0, finished.out.size() - 1);
    return text.substr(text.rfind('\n') + 1);
}

std::string refusal_of(const Finished& finished) {
    return fmt::format("{} {}", finished.status, finished.err);
}

}  // namespace ecsd::test
