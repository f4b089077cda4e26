#include "watch/updates/delta.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "watch/updates/matches.hpp"

namespace ecsd::watch {

/// Sorts the members that stay by what has changed of them.
class DeltaFinder::Sorter {
public:
    Sorter(const world::World& world, const Standpoint& from, const Interests& interests,
           std::span<const Aspect> changed, Delta& delta)
        : world_(world), since_(from.since), groups_(delta.changed) {
        for (const auto aspect : changed) {
            if (from.view.shows(aspect)) {
                const Versions& versions = interests.versions(aspect);
                const bool is_for_holders = versions.of_all_holders() > since_;
                const auto required = from.view.selection.required();
                shown_.push_back(
                    {aspect, &versions, is_for_holders,
                     is_for_holders && std::ranges::count(required, component_of(aspect)) > 0});
            }
        }
    }

    /// At most once with any entities.
    void add(std::vector<Entity> staying) {
        if (shown_.empty() || staying.empty()) {
            return;
        }
        if (std::ranges::all_of(shown_, &Shown::is_for_all)) {
            note_aspects();
            groups_.push_back({std::move(aspects_), std::move(staying)});
            return;
        }
        const std::span entities{staying};
        // Stretches of entities that changed alike are added whole.
        std::size_t start = 0;
        for (std::size_t i = 0; i < entities.size(); ++i) {
            const auto differs = [&](const Shown& shown) {
                return has_changed(shown, entities[i].slot) != shown.is_in_stretch;
            };
            if (std::ranges::any_of(shown_, differs)) {
                append(entities.subspan(start, i - start));
                start = i;
                for (Shown& shown : shown_) {
                    shown.is_in_stretch = has_changed(shown, entities[i].slot);
                }
            }
        }
        append(entities.subspan(start));
    }

private:
    struct Shown {
        Aspect aspect;
        const Versions* versions;
        /// It was written for every entity that has it, and for every match.
        bool is_for_holders;
        bool is_for_all;
        bool is_in_stretch = is_for_all;
    };

    bool has_changed(const Shown& shown, std::uint32_t slot) const noexcept {
        return shown.is_for_all || shown.versions->of(slot) > since_ ||
               (shown.is_for_holders && world_.has(slot, component_of(shown.aspect)));
    }

    void note_aspects() {
        aspects_.clear();
        for (const Shown& shown : shown_) {
            aspects_.insert(aspects_.end(), shown.is_in_stretch ? 1 : 0, shown.aspect);
        }
    }

    void append(std::span<const Entity> stretch) {
        note_aspects();
        if (aspects_.empty() || stretch.empty()) {
            return;
        }
        std::size_t place = 0;
        if (!groups_.empty() && groups_.front().aspects != aspects_) {
            place = later_places_.try_emplace(aspects_, groups_.size()).first->second;
        }
        if (place == groups_.size()) {
            groups_.push_back({aspects_});
        }
        groups_[place].entities.insert(groups_[place].entities.end(), stretch.begin(),
                                       stretch.end());
    }

    const world::World& world_;
    Sequence since_;
    SmallList<Shown, 4> shown_;
    std::vector<Delta::Changed>& groups_;
    /// Of the groups after the first, which most updates do not have.
    std::map<std::vector<Aspect>, std::size_t> later_places_;
    std::vector<Aspect> aspects_;
};

Delta DeltaFinder::find(const world::World& world, const Standpoint& from, world::Budget& work) {
    const View& view = from.view;
    const auto aspects = changed_aspects(from);
    Delta delta;
    Sorter sorter(world, from, interests_, aspects, delta);
    auto touched = changed_entities(world, from, aspects);
    const auto is_member = [&](Entity entity) { return from.membership.contains(entity.slot); };

    // While the ranked stay as they are, only those that have changed can push them out.
    if (touched && !view.order.empty() &&
        (!from.membership.departures().empty() || std::ranges::any_of(*touched, is_member))) {
        touched.reset();
    }
    if (!touched) {
        const auto known = from.membership.members().size();
        auto matches = Matches::of(world, from.subject, view, known + known / 8 + 8, work);
        delta.lookout = std::move(matches.lookout);
        if (!view.order.empty()) {
            delta.ranking = matches.entities;
        }
        sorter.add(compare(world, from, std::move(matches.entities), delta));
        return delta;
    }

    std::vector<Entity> staying;
    view.filter.test_each(*touched, work, [&](Entity entity, bool matches) {
        if (is_member(entity)) {
            (matches ? staying : delta.unmatched).push_back(entity);
        } else if (matches) {
            delta.entered.push_back(entity);
        }
    });
    sorter.add(std::move(staying));
    if (!view.order.empty() && !delta.entered.empty()) {
        auto rivals = std::exchange(delta.entered, {});
        from.membership.members().for_each(
            [&](std::uint32_t slot) { rivals.push_back(world.entities().handle_at(slot)); });
        delta.ranking = ranked(world, from.subject, view, rivals, work);
        compare(world, from, *delta.ranking, delta);
    }
    return delta;
}

std::vector<Aspect> DeltaFinder::changed_aspects(const Standpoint& from) const {
    const View& view = from.view;
    std::vector<Aspect> aspects;
    const auto consider = [&](Aspect aspect) {
        if (interests_.versions(aspect).newest() > from.since) {
            aspects.push_back(aspect);
        }
    };
    for (const auto aspect : view.aspects) {
        if (!view.selection.others || aspect < Aspect::first_component) {
            consider(aspect);
        }
    }
    for (auto place = place_of(Aspect::first_component);
         view.selection.others && place < interests_.aspect_bound(); ++place) {
        if (const auto aspect = static_cast<Aspect>(place); view.depends_on(aspect)) {
            consider(aspect);
        }
    }
    return aspects;
}

bool DeltaFinder::has_moved_anchor(const world::World& world, const Standpoint& from) const {
    return std::ranges::any_of(from.lookout->anchors, [&](const Lookout::Anchor& anchor) {
        const auto has_changed = [&](Aspect aspect) {
            return interests_.versions(aspect).of(anchor.entity.slot) > from.since;
        };
        return anchor.was_alive != world.entities().contains(anchor.entity) ||
               (anchor.was_alive && std::ranges::any_of(from.view.anchor_aspects, has_changed));
    });
}

/// The live entities that may have entered, left or changed, in the order of their slots. Nothing
/// if any entity may have, or if there are so many that a search is quicker.
std::optional<std::vector<Entity>> DeltaFinder::changed_entities(
    const world::World& world, const Standpoint& from, std::span<const Aspect> aspects) const {
    if (from.lookout == nullptr || has_moved_anchor(world, from) ||
        std::ranges::find_first_of(aspects, from.view.far_aspects) != aspects.end()) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> slots;
    for (const auto aspect : aspects) {
        if (!interests_.versions(aspect).changed_after(from.since, from.lookout->search_cost,
                                                       slots)) {
            return std::nullopt;
        }
    }
    if (aspects.size() > 1) {
        std::ranges::sort(slots);
        slots.erase(std::ranges::unique(slots).begin(), slots.end());
    }
    const auto& listed = from.subject.listed;
    std::vector<Entity> entities;
    entities.reserve(slots.size());
    for (const auto slot : slots) {
        if (const Entity entity{slot, world.entities().generation(slot)};
            world.is_live(slot) && (!listed || std::ranges::binary_search(*listed, entity))) {
            entities.push_back(entity);
        }
    }
    return entities;
}

/// Finds who has entered and left, and returns those who stay.
std::vector<Entity> DeltaFinder::compare(const world::World& world, const Standpoint& from,
                                         std::vector<Entity> matches, Delta& delta) {
    const SlotSet& members = from.membership.members();
    if (members.size() == 0) {
        delta.entered = std::move(matches);
        return {};
    }
    // If this throws, the marks go with it.
    BitSet marks = std::exchange(marks_, {});
    members.mark_in(marks);
    std::size_t staying = 0;
    for (const Entity entity : matches) {
        if (marks.test(entity.slot)) {
            marks.reset(entity.slot);
            matches[staying++] = entity;
        } else {
            delta.entered.push_back(entity);
        }
    }
    matches.resize(staying);
    if (staying < members.size()) {
        members.for_each([&](std::uint32_t slot) {
            if (marks.test(slot)) {
                marks.reset(slot);
                delta.unmatched.push_back(world.entities().handle_at(slot));
            }
        });
    }
    marks_ = std::move(marks);
    return matches;
}

}  // namespace ecsd::watch
