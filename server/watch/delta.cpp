#include "watch/delta.hpp"

#include <algorithm>

namespace ecsd::watch {
namespace {

/// Up to this many listed entities are looked up one by one, whatever else has changed.
constexpr std::size_t max_looked_up = 1024;

struct Stamp {
    std::uint32_t slot;
    Aspect aspect;
};

/// The aspects that can matter to a view, and have changed.
std::vector<Aspect> changed_aspects(const View& view, const Tracks& tracks, Sequence since) {
    std::vector<Aspect> aspects;
    for (const auto aspect : view.aspects) {
        const auto index = static_cast<std::size_t>(aspect);
        if (tracks[index].versions.newest() > since &&
            (!view.selection.others || aspect < Aspect::first_component)) {
            aspects.push_back(aspect);
        }
    }
    for (auto index = static_cast<std::uint32_t>(Aspect::first_component);
         view.selection.others && index < tracks.size(); ++index) {
        if (tracks[index].versions.newest() > since) {
            aspects.push_back(Aspect{index});
        }
    }
    return aspects;
}

/// In the order of their slots, then of their aspects.
std::vector<Stamp> stamps_of(const Subject& subject, std::span<const Aspect> aspects,
                             const Tracks& tracks, Sequence since) {
    std::vector<Stamp> stamps;
    if (aspects.size() > 1) {
        const auto some = stamps_of(subject, aspects.first(aspects.size() / 2), tracks, since);
        const auto more = stamps_of(subject, aspects.subspan(aspects.size() / 2), tracks, since);
        stamps.resize(some.size() + more.size());
        std::ranges::merge(some, more, stamps.begin(), {}, &Stamp::slot, &Stamp::slot);
    } else if (!aspects.empty()) {
        const Versions& versions = tracks[static_cast<std::size_t>(aspects.front())].versions;
        std::vector<std::uint32_t> slots;
        if (subject.listed && subject.listed->size() <= max_looked_up) {
            for (const Entity entity : *subject.listed) {
                if (versions.of(entity.slot) > since &&
                    (slots.empty() || slots.back() != entity.slot)) {
                    slots.push_back(entity.slot);
                }
            }
        } else {
            versions.changed_after(since, slots);
        }
        stamps.reserve(slots.size());
        for (const auto slot : slots) {
            stamps.push_back({slot, aspects.front()});
        }
    }
    return stamps;
}

BitSet members_and_matches(const View& view, const Membership& membership, world::Budget& work) {
    BitSet slots = membership.members();
    view.filter.for_each_run(work, [&](const world::Run& run) {
        for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
            slots.set(slot);
        }
        return true;
    });
    return slots;
}

}  // namespace

Delta Delta::find(const world::World& world, const Subject& subject, const View& view,
                  const Membership& membership, const Tracks& tracks, Sequence since,
                  world::Budget& work) {
    const auto stamps = stamps_of(subject, changed_aspects(view, tracks, since), tracks, since);
    std::vector<Entity> touched;
    touched.reserve(stamps.size());
    const auto touch = [&](std::size_t slot) {
        const auto number = static_cast<std::uint32_t>(slot);
        const Entity entity{number, world.entities().generation(number)};
        if (entity.generation % 2 == 1 && (touched.empty() || touched.back() != entity) &&
            (!subject.listed || std::ranges::binary_search(*subject.listed, entity))) {
            touched.push_back(entity);
        }
    };
    if (std::ranges::any_of(view.far_aspects, [&](Aspect aspect) {
            return tracks[static_cast<std::size_t>(aspect)].versions.newest() > since;
        })) {
        members_and_matches(view, membership, work).for_each(touch);
    } else {
        std::ranges::for_each(stamps, touch, &Stamp::slot);
    }

    Delta delta;
    auto stamp = stamps.begin();
    auto group = delta.changed.end();
    std::vector<Aspect> shown;
    view.filter.test_each(touched, work, [&](Entity entity, bool matches) {
        if (matches != membership.contains(entity.slot)) {
            (matches ? delta.entered : delta.unmatched).push_back(entity);
            return;
        }
        shown.clear();
        for (; matches && stamp != stamps.end() && stamp->slot <= entity.slot; ++stamp) {
            if (stamp->slot == entity.slot && view.shows(stamp->aspect)) {
                shown.push_back(stamp->aspect);
            }
        }
        if (shown.empty()) {
            return;
        }
        if (group == delta.changed.end() || group->first != shown) {
            group = delta.changed.try_emplace(shown).first;
        }
        group->second.push_back(entity);
    });
    return delta;
}

}  // namespace ecsd::watch
