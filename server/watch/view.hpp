#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/result.hpp>

#include "commands/replies/selection.hpp"
#include "query/filter.hpp"
#include "watch/changes/aspect.hpp"
#include "watch/subject.hpp"

namespace ecsd::watch {

/// A subject in terms of the components that a world has now. Each list of aspects is in ascending
/// order.
struct View {
    query::Filter filter;
    commands::Selection selection;
    /// Empty unless the watch has an order and a limit.
    query::Expression order{};

    /// What can alter the matches or their rows. With `selection.others`, so can every other
    /// component that it takes.
    std::vector<Aspect> aspects{};

    /// The handles that the expressions follow and that are the same for every entity, such as
    /// `$me` in `$me->Position`. A change to what is read there can make any entity enter or leave.
    std::vector<query::Expression> anchors{};
    std::vector<Aspect> anchor_aspects{};
    /// What they read of entities that differ from row to row, as `Target.entity->Health.hp`,
    /// `under` and `nearest` do. So can any change to one of these.
    std::vector<Aspect> far_aspects{};
    std::size_t far_reads = 0;

    /// The ids of `selection.components`.
    BitSet selected{};
    /// How many of the subject's components it leaves out, since they are not defined.
    std::size_t undefined_count = 0;
    /// A cause shows a relation, which a token that may not read all might not be allowed to see.
    bool shows_causes = true;

    /// Fails if a component that matches must have is not defined, or a text no longer parses. Any
    /// other component that is not defined is left out.
    static Result<View> of(const Subject& subject, const world::World& world,
                           const commands::Sight& sight);

    bool shows(ComponentId component) const noexcept {
        return selection.takes_as_other(component) || selected.test(index_of(component));
    }
    bool shows(Aspect aspect) const noexcept;
    bool depends_on(Aspect aspect) const noexcept;
    bool depends_on_samples(const Catalog& catalog) const;

    /// Whether components have come or gone that it would now treat otherwise.
    bool is_outdated(const Subject& subject, const commands::Sight& sight) const;
};

}  // namespace ecsd::watch
