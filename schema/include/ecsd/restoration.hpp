#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/position.hpp>

namespace ecsd {

struct NamedEntity {
    Entity handle;
    /// Empty if it has none.
    std::string name{};

    friend bool operator==(const NamedEntity&, const NamedEntity&) = default;
};

/// What a restore did to one entity.
struct RestoredEntity {
    enum class Outcome : std::uint8_t {
        /// It is alive, and was already as it had been.
        unchanged,
        /// It is alive, and is now as it was.
        reverted,
        /// It was dead, and is back under a new handle.
        revived,
        /// It has changed hands or been dropped, or is inside one that has. It is left where it is.
        elsewhere,
        /// It had changed hands by the time that it was despawned. It is left dead.
        gone,
        /// It has become a dependent since the moment. It is left as it is.
        acquired,
    };

    Outcome outcome = Outcome::unchanged;
    /// Its handle at the moment. Null if it was `acquired`.
    Entity past{};
    /// Its handle now. Null if it is `gone`, or is `revived` in a dry run.
    Entity present{};
    /// Its name at the moment or, if it was `acquired`, now.
    std::string name{};
    /// It had changed hands, and was restored all the same.
    bool taken_back = false;
    /// If it changed hands or was acquired: what it is inside, or was when it was despawned, then
    /// what that is inside, and so on for at most 8. Empty if it was dropped.
    std::vector<NamedEntity> holders{};
    /// If it was `reverted`: the components that got their old values, and also `@name` and `@ttl`.
    std::vector<std::string> changed{};
    /// If it was `reverted`: the components that it had gained, and no longer has.
    std::vector<std::string> removed{};

    friend bool operator==(const RestoredEntity&, const RestoredEntity&) = default;
};

/// A way in which an entity could not be put back exactly. Handles are those of the moment, but
/// for the holder of a name.
struct RestoreRemark {
    enum class Kind : std::uint8_t {
        /// `component` pointed at `other`, which is dead. The link is null, or has left its
        /// collection.
        dead_link,
        /// The same, where `other` is `elsewhere` or `gone`.
        left_link,
        /// What it was inside is `elsewhere` or `gone`, so `component` points at `other` instead.
        moved,
        /// `other` has its name now, so it does without.
        name_taken,
        /// `component` is no longer defined.
        undefined,
        /// A migration since has lost some of `component`.
        loss,
        /// The samples of the moment are gone, so `component` has an older value.
        old_sample,
    };

    Kind kind = Kind::dead_link;
    Entity entity{};
    std::string component{};
    Entity other{};
    /// All that, as a phrase for a person. Its wording may change.
    std::string text{};

    friend bool operator==(const RestoreRemark&, const RestoreRemark&) = default;
};

/// What a restore did, or would do.
struct Restoration {
    /// Of the moment.
    Sequence sequence{};
    std::chrono::sys_time<std::chrono::microseconds> time{};
    bool dry_run = false;
    /// The entity that was asked for, each dependent after its holder, and then those acquired.
    std::vector<RestoredEntity> entities{};
    std::vector<RestoreRemark> remarks{};
    /// How many remarks and acquired entities there were beyond the limits of the two lists.
    std::uint64_t unlisted = 0;

    /// What to call the entity from now on. Null if a dry run would have revived it.
    Entity handle() const { return entities.empty() ? Entity{} : entities.front().present; }

    friend bool operator==(const Restoration&, const Restoration&) = default;
};

/// The enumerator's name, or `unknown` for one that a newer server has.
std::string_view to_string(RestoredEntity::Outcome outcome);
std::string_view to_string(RestoreRemark::Kind kind);

}  // namespace ecsd
