#include "migration/renames.hpp"

#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"

namespace ecsd {
namespace {

class RenameMatcher {
public:
    using Sources = std::vector<std::optional<std::size_t>>;

    RenameMatcher(std::span<const std::string_view> before, std::span<const NameAndWas> after)
        : after_(after), sources_(after.size()), heirs_(before.size()), walks_(after.size()) {
        for (std::size_t i = 0; i < before.size(); ++i) {
            old_places_[before[i]] = i;
        }
        for (std::size_t i = 0; i < after.size(); ++i) {
            new_places_[after[i].name] = i;
        }
    }

    Result<Sources> match() {
        for (std::size_t i = 0; i < after_.size(); ++i) {
            if (!old_places_.contains(after_[i].name)) {
                ECSD_TRY(rename_chain(i));
            }
        }
        for (std::size_t i = 0; i < after_.size(); ++i) {
            ECSD_TRY(check_done(i));
        }
        for (std::size_t i = 0; i < after_.size(); ++i) {
            const auto* same = old_places_.find(after_[i].name);
            if (!sources_[i] && same != nullptr && !heirs_[*same]) {
                sources_[i] = *same;
            }
        }
        return std::move(sources_);
    }

private:
    /// The place of the old name that a `was` gives, if it is still there and has not been taken.
    const std::size_t* waiting_source(std::size_t i) const {
        const auto& [name, was] = after_[i];
        return sources_[i] || was.empty() || was == name ? nullptr : old_places_.find(was);
    }

    /// Each rename frees a name, which the next may take.
    Result<void> rename_chain(std::size_t i) {
        while (const auto* source = waiting_source(i)) {
            if (const auto other = heirs_[*source]) {
                return failure(ErrorCode::definition_conflict, "{} and {} cannot both have been {}",
                               after_[*other].name, after_[i].name, after_[i].was);
            }
            sources_[i] = *source;
            heirs_[*source] = i;
            const auto* next = new_places_.find(after_[i].was);
            if (next == nullptr) {
                break;
            }
            i = *next;
        }
        return {};
    }

    /// A `was` that has not applied must be one whose rename has plainly happened.
    Result<void> check_done(std::size_t first) {
        for (std::size_t i = first; walks_[i] == 0;) {
            walks_[i] = first + 1;
            const auto* source = waiting_source(i);
            if (source == nullptr || heirs_[*source]) {
                break;
            }
            const auto& [name, was] = after_[i];
            const auto* next = new_places_.find(was);
            if (next == nullptr) {
                return failure(ErrorCode::definition_conflict,
                               "{0} was {1}, but both exist; to keep the values of {0}, remove its "
                               "`was`, and to keep those of {1}, drop {0} in a migration before",
                               name, was);
            }
            if (walks_[*next] == first + 1) {
                return failure(ErrorCode::definition_conflict,
                               "{} and {} trade names, which a second run would undo; go through a "
                               "third name, in two migrations",
                               was, name);
            }
            i = *next;
        }
        return {};
    }

    std::span<const NameAndWas> after_;
    FlatHashMap<std::string_view, std::size_t> old_places_;
    FlatHashMap<std::string_view, std::size_t> new_places_;
    Sources sources_;
    /// For each old name, what it has been renamed to.
    Sources heirs_;
    /// For each new name, the walk of `check_done` that passed it, from 1.
    std::vector<std::size_t> walks_;
};

}  // namespace

Result<std::vector<std::optional<std::size_t>>> match_renamed(
    std::span<const std::string_view> before, std::span<const NameAndWas> after) {
    return RenameMatcher(before, after).match();
}

}  // namespace ecsd
