#pragma once

#include <cstddef>
#include <new>
#include <span>

#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/position.hpp>

#include "commands/restore/past_family.hpp"

namespace ecsd::commands {

/// The dead that have lately come back. The journal knows them all; this is for those that one
/// restore revived while another's reader was at work.
class RecentRevivals {
public:
    /// Past this it forgets them all.
    static constexpr std::size_t max_count = max_restored_entities;

    /// `former` are the handles that they had.
    void note(std::span<const Entity> former, Sequence sequence) noexcept {
        if (former_.size() + former.size() <= max_count) {
            try {
                for (const Entity entity : former) {
                    former_.insert(entity);
                }
                return;
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it forgets.
            }
        }
        former_.clear();
        forgotten_until_ = sequence;
    }

    /// For an entity that had not come back by the change `known_until`.
    bool may_have_come_back(Entity dead, Sequence known_until) const noexcept {
        return known_until < forgotten_until_ || former_.contains(dead);
    }

private:
    FlatHashSet<Entity> former_;
    Sequence forgotten_until_{};
};

}  // namespace ecsd::commands
