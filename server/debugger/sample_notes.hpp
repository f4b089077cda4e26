#pragma once

#include <set>
#include <span>
#include <string>

#include "replay/player.hpp"

namespace ecsd::debugger {

/// Warns of samples that are gone or damaged, and says each thing once.
class SampleNotes {
public:
    explicit SampleNotes(const replay::Recording& recording) : recording_(recording) {}

    void check(bool are_missing, std::span<const std::string> damage) {
        for (const auto& text : damage) {
            say(text);
        }
        if (are_missing) {
            say(std::string{replay::missing_samples_note});
        }
    }

    /// For the moment at which it stands.
    void check(replay::Player& player) {
        const bool are_missing = player.lacks_samples();
        check(are_missing, player.sample_damage());
    }

private:
    void say(const std::string& text) {
        if (said_.insert(text).second) {
            recording_.warn(text);
        }
    }

    const replay::Recording& recording_;
    std::set<std::string> said_;
};

}  // namespace ecsd::debugger
