#pragma once

#include <set>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "replay/player.hpp"
#include "types/catalog.hpp"

namespace ecsd::debugger {

/// What a token may see of a history: the components that it may read at the history's end, and all
/// that those were before their migrations. It goes by ids, which are never used twice, so what a
/// component was called at the time plays no part.
class PastSight {
public:
    /// It sees everything.
    PastSight() = default;

    /// For the moment at which `player` stands, and all later ones. Unless the token reads every
    /// component, this looks ahead to the end of the journal, and fails if that cannot be read.
    static Result<PastSight> of(const access::SharedRights& rights, const replay::Player& player);

    bool sees_every_component() const { return rights_->read.all; }
    bool sees_names() const { return rights_->may.has(access::Right::names); }
    bool sees_all() const { return rights_->sees_all(); }

    /// A template may hold any component, so it is seen only along with them all.
    bool sees(ComponentId id) const { return sees_every_component() || components_.contains(id); }

    /// What it is shown of a client's id.
    Id part_of(Id client) const;

    /// The part of a catalog that it sees, with the same ids.
    Catalog part_of(const Catalog& catalog) const;

    /// The rights with which to serve a past world that has this catalog, and stays at its moment.
    access::SharedRights rights_in(const Catalog& catalog) const;

    /// Refuses `what` unless it sees names.
    Result<void> check_names(std::string_view what) const;

    /// For the failure to look something up in `part_of` a catalog. A hidden component gives the
    /// same error as one that does not exist.
    Error refusal_for(const Error& error) const;

private:
    access::SharedRights rights_ = access::unrestricted();
    std::set<ComponentId> components_;
};

}  // namespace ecsd::debugger
