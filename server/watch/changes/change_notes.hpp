#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "watch/watch.hpp"
#include "world/transaction/observer.hpp"

namespace ecsd::watch {

/// What a transaction has done that matters to some watch. It means nothing unless that commits.
class ChangeNotes final : public world::Observer {
public:
    /// Part of `slots`.
    struct Stamps {
        Aspect aspect;
        std::size_t first;
        std::size_t count;
        /// It lists none, since every entity that has the component was written.
        bool is_for_all_holders = false;
    };

    struct Despawned {
        Entity entity;
        world::DespawnCause cause;
        /// In a cascade: the entity that it pointed at.
        Entity taken_by;
    };

    /// Values that one watch keeps, of a member that lost a component or is despawned.
    struct Keepsake {
        Watch* watch;
        Entity entity;
        /// Set if it is despawned.
        std::optional<Despawned> despawn;
        LastValues values;
    };

    ChangeNotes(const Interests& interests, std::uint64_t max_bytes)
        : interests_(interests), max_bytes_(max_bytes) {}

    /// Past its limit it notes only changes to the schema, and so every watch must start again.
    bool has_overflowed() const noexcept { return bytes_ > max_bytes_; }

    /// Forgets the last transaction, and the memory of a large one.
    void begin(const world::World& world) noexcept;

    void spawned(std::span<const Entity> entities, std::span<const world::Values> values) override;
    void written(std::span<const Entity> entities, ComponentId component) override;
    void swept(std::span<const world::Run> runs, ComponentId component) override;
    void renamed(Entity entity) override;
    void retimed(std::span<const Entity> entities) override;
    void removing(std::span<const Entity> entities, ComponentId component) override;
    void despawning(std::span<const Entity> entities, world::DespawnCause cause,
                    std::span<const Entity> causes) override;
    void defined() override { has_defined = true; }
    void redefined(const Component& from, const Component* to) override;

    std::vector<std::uint32_t> slots;
    std::vector<Stamps> stamps;
    /// Only those that some watch may know. They may repeat.
    std::vector<Despawned> despawned;
    std::vector<Keepsake> keepsakes;

    bool has_defined = false;
    /// The ids that have gone, and those that stay with another description.
    std::vector<ComponentId> retired;
    std::vector<ComponentId> amended;
    std::map<std::string, std::string> new_names;

private:
    bool admit(std::size_t bytes) noexcept;
    void keep(Keepsake keepsake);
    template <class Visit>
    void for_each_keeper(std::uint32_t slot, Visit visit) const;
    void stamp(Aspect aspect, std::span<const Entity> entities);
    void close_stamps(Aspect aspect, std::size_t first);

    const Interests& interests_;
    std::uint64_t max_bytes_;
    std::uint64_t bytes_ = 0;
    const world::World* world_ = nullptr;
};

}  // namespace ecsd::watch
