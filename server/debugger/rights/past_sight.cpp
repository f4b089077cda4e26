#include "debugger/rights/past_sight.hpp"

#include <memory>
#include <ranges>
#include <utility>
#include <variant>
#include <vector>

#include "access/disclosure.hpp"
#include "access/needs.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "debugger/change_record.hpp"
#include "debugger/inquiry.hpp"
#include "journal/files/interest.hpp"

namespace ecsd::debugger {
namespace {

/// Follows a schema to the end of its history, and notes which components a token may read.
class ReadableComponents {
public:
    ReadableComponents(const access::Rights& rights, const Catalog& start) : rights_(rights) {
        for (const Component* component : start.all()) {
            add(*component);
        }
    }

    void follow(const records::Operation& operation) {
        if (const auto* define = std::get_if<records::Define>(&operation)) {
            add(define->definition);
        } else if (const auto* redefine = std::get_if<records::Redefine>(&operation)) {
            for (const auto& [from, to] : redefine->changes) {
                ids_.erase(from);
                if (to) {
                    add(*to);
                    conversions_.emplace_back(from, to->id);
                }
            }
        }
    }

    std::set<ComponentId> with_predecessors() const {
        auto ids = ids_;
        for (const auto& [from, to] : conversions_ | std::views::reverse) {
            if (ids.contains(to)) {
                ids.insert(from);
            }
        }
        return ids;
    }

private:
    void add(const Component& component) {
        if (!component.recipe && rights_.reads(component)) {
            ids_.insert(component.id);
        }
    }

    const access::Rights& rights_;
    std::set<ComponentId> ids_;
    std::vector<std::pair<ComponentId, ComponentId>> conversions_;
};

Result<std::set<ComponentId>> components_seen(const access::Rights& rights,
                                              const replay::Player& player) {
    const auto& recording = player.recording();
    // What became of a kept moment's components is known only if they were still there,
    // unconverted, where the journal starts.
    if (player.sequence() < recording.oldest().sequence) {
        replay::OfflineStore store;
        replay::Player at_oldest(recording, store);
        at_oldest.use_samples(false);
        ECSD_TRY(at_oldest.seek(recording.oldest().sequence));
        return components_seen(rights, at_oldest);
    }
    ReadableComponents readable(rights, player.world().catalog());
    const auto follow = [&](const records::Operation& operation) {
        readable.follow(operation);
        return Result<void>{};
    };
    ChangeReader operations;
    Result<void> followed;
    const auto visit = [&](const journal::Record& record) {
        if (record.kind == journal::RecordKind::change) {
            followed = operations.for_each(record, follow);
        }
        return followed.has_value();
    };
    const journal::Interest only_the_schema;
    ECSD_TRY(recording.read_after(player.sequence(), visit, &only_the_schema));
    ECSD_TRY(followed);
    return readable.with_predecessors();
}

}  // namespace

Result<PastSight> PastSight::of(const access::SharedRights& rights, const replay::Player& player) {
    PastSight sight;
    sight.rights_ = rights;
    if (!sight.sees_every_component()) {
        auto components = components_seen(*rights, player);
        ECSD_TRY(components);
        sight.components_ = std::move(*components);
    }
    return sight;
}

Id PastSight::part_of(Id client) const {
    return access::client_id_shown_to(*rights_, client);
}

Catalog PastSight::part_of(const Catalog& catalog) const {
    Catalog part;
    for (const Component* component : catalog.all()) {
        if (sees(component->id)) {
            invariant(part.adopt(*component).has_value(), "a catalog can be rebuilt");
        }
    }
    part.skip_to(catalog.id_bound());
    return part;
}

// A seek would lead to a moment at which these names may mean other components.
access::SharedRights PastSight::rights_in(const Catalog& catalog) const {
    if (sees_every_component()) {
        return rights_;
    }
    access::Rights rights{rights_->token, {}, {}, {}};
    for (const Component* component : catalog.all()) {
        if (sees(component->id)) {
            rights.read.names.push_back(component->name);
        }
    }
    for (const auto right : {access::Right::names, access::Right::history, access::Right::log}) {
        if (rights_->may.has(right)) {
            rights.may.add(right);
        }
    }
    return std::make_shared<const access::Rights>(std::move(rights));
}

Result<void> PastSight::check_names(std::string_view what) const {
    constexpr access::Needs needs{.may = {access::Right::names}};
    return sees_names() ? Result<void>{} : needs.refusal(*rights_, what);
}

Error PastSight::refusal_for(const Error& error) const {
    if (error.code != ErrorCode::unknown_component || sees_every_component()) {
        return error.code == ErrorCode::access_denied || is_bad_input(error)
                   ? error
                   : Error{ErrorCode::invalid_argument, error.message};
    }
    return failure(error.code, "{} (the token {} may read only some components)", error.message,
                   in_quotes(rights_->token));
}

}  // namespace ecsd::debugger
