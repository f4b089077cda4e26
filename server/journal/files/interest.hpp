#pragma once

#include <functional>
#include <set>
#include <string>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

namespace ecsd::journal {

/// Which records a reader must be given. It may be given others too, but the journal's index lets
/// it pass over most of them. Epochs, marks, unmarks, revivals and changes of the schema always
/// count.
///
/// A reader may add to it while it reads. That holds from the next record on.
struct Interest {
    /// Changes that list one of these in an operation. Being the cause of a cascade is not enough.
    std::set<Entity> entities;
    /// Changes that give one of these names to an entity.
    std::set<std::string, std::less<>> names;
    /// An update with a filter lists no entities. It counts if an entity that has only these
    /// components could match. So this must hold all that the followed entities have, tags too.
    std::set<ComponentId> components;
};

}  // namespace ecsd::journal
