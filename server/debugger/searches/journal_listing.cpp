#include "debugger/searches/journal_listing.hpp"

#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "debugger/emitting/command_emitter.hpp"
#include "debugger/emitting/definitions.hpp"

namespace ecsd::debugger {
namespace {

using journal::RecordKind;
using records::Operation;

bool is_from(const records::Origin& origin, std::string_view client, const PastSight& sight) {
    const auto host = origin.address.substr(0, origin.address.rfind(':'));
    return client == origin.client || client == origin.address || client == host ||
           equal_ignoring_case(client, to_string(sight.part_of(origin.id)));
}

bool asks_for_sender(const Search& search) {
    return search.client || search.token_name;
}

std::string sender_text(const Search& search) {
    const auto client = "the name, id or address " + in_quotes(search.client.value_or(""));
    const auto token = "the token named " + in_quotes(search.token_name.value_or(""));
    return !search.token_name ? client : !search.client ? token : client + " and " + token;
}

Result<Listing::Filters> check_filters(const Search& search, const Excerpt& excerpt) {
    if (!search.entity && !search.component) {
        return Listing::Filters{};
    }
    const Survey survey(excerpt, search.entity);
    auto only = survey.lineage(search.component);
    ECSD_TRY(only);
    auto entities = search.entity ? survey.entities(*search.entity) : std::set<Entity>{};
    ECSD_TRY(entities);
    return Listing::Filters{std::move(*only), std::move(*entities)};
}

}  // namespace

Listing::Listing(const Search& search, const Excerpt& excerpt, events::Sink& sink, Filters filters)
    : search_(search),
      bounds_(excerpt.bounds()),
      out_(sink, excerpt.sight()),
      only_(std::move(filters.only)),
      schema_(excerpt.world().catalog()) {
    if (search.entity) {
        const auto handle = parse_entity(*search.entity);
        name_ = handle ? std::string_view{} : *search.entity;
        holder_ = handle.value_or(holder_of(excerpt.world(), name_));
        tracker_.emplace(silence_, excerpt, filters.entities, Lineage{});
    }
}

// Whether a client has been heard from at all takes every record.
const journal::Interest* Listing::interest() const {
    return tracker_ && !asks_for_sender(search_) ? &tracker_->interest() : nullptr;
}

Result<void> Listing::list(const journal::Record& record) {
    if (record.kind == RecordKind::change) {
        return list_request(record);
    }
    if (search_.entity || only_) {
        return {};
    }
    if (record.kind == RecordKind::mark || record.kind == RecordKind::unmark) {
        list_mark(record);
    } else if (record.kind == RecordKind::epoch && !asks_for_sender(search_) &&
               bounds_.include(record.sequence, record.time)) {
        out_.introduce({record.sequence, record.time});
        out_.emit(events::Kind::start);
    }
    return {};
}

Result<bool> Listing::needs_survey(const journal::Record& record) {
    bool is_news = false;
    const bool follows_schema = only_ || !out_.sight().sees_every_component();
    if (record.kind != RecordKind::change || (!follows_schema && name_.empty())) {
        return is_news;
    }
    ECSD_TRY(operations_.for_each(record, [&](const Operation& operation) {
        is_news |= follows_schema && (std::holds_alternative<records::Define>(operation) ||
                                      std::holds_alternative<records::Redefine>(operation));
        const auto* rename = name_.empty() ? nullptr : std::get_if<records::Rename>(&operation);
        for (std::size_t i = 0; rename != nullptr && i < rename->names.size(); ++i) {
            is_news |= rename->names[i] == name_ &&
                       !tracker_->interest().entities.contains(rename->entities[i]);
        }
        return Result<void>{};
    }));
    return is_news;
}

bool Listing::is_wanted(const records::Origin& origin) {
    const bool matches = (!search_.client || is_from(origin, *search_.client, out_.sight())) &&
                         (!search_.token_name || origin.token == *search_.token_name);
    has_seen_client_ = has_seen_client_ || matches;
    return matches;
}

void Listing::list_mark(const journal::Record& record) {
    records::ByteReader in(record.payload);
    const auto [mark, origin] = journal::MarkRecord::read(in);
    const bool is_made = record.kind == RecordKind::mark;
    const Heading heading{is_made ? mark.sequence : record.sequence,
                          is_made ? mark.time : record.time, origin};
    if (bounds_.include(heading.sequence, *heading.time) && is_wanted(origin)) {
        out_.introduce(heading);
        out_.emit(is_made ? events::Kind::mark : events::Kind::unmark,
                  events::Mark{std::string{mark.label}, is_made && mark.kept});
    }
}

Result<void> Listing::list_request(const journal::Record& record) {
    const auto heading = heading_of(record);
    const bool is_shown = is_wanted(*heading.origin);
    out_.introduce(heading);
    ECSD_TRY(find_covered(record));
    bool is_empty = true;
    const auto visit = [&](const Operation& operation) -> Result<void> {
        is_empty = false;
        ECSD_TRY(list_operation(operation, record.world_time, is_shown));
        return tracker_ ? tracker_->apply(operation, record.world_time) : Result<void>{};
    };
    ECSD_TRY(operations_.for_each(record, visit));
    if (is_empty && is_shown && !search_.entity && !only_) {
        out_.emit(events::Kind::sampled_write);
    }
    return {};
}

template <class Command>
void Listing::list_command(const Command& command, world::WorldTime now) {
    const CommandEmitter commands(out_, schema_.catalog(), now, only_ ? &only_->ids : nullptr,
                                  search_.entity ? &covered_ : nullptr);
    if constexpr (std::is_same_v<Command, records::UpdateMatches>) {
        if (tracker_) {
            commands.emit(records::Update{tracker_->matches_of(command), command.assignments});
            return;
        }
    }
    commands.emit(command);
}

Result<void> Listing::list_operation(const Operation& operation, world::WorldTime now,
                                     bool is_shown) {
    if (is_shown) {
        ECSD_TRY(records::check_operation(operation, schema_.catalog()));
    }
    return std::visit(
        Overloaded{
            [&](const records::Define& define) { return list_define(define, is_shown); },
            [&](const records::Redefine& redefine) { return list_redefine(redefine, is_shown); },
            [&](const auto& command) {
                if (is_shown) {
                    list_command(command, now);
                }
                return Result<void>{};
            }},
        operation);
}

bool Listing::shows_definition(ComponentId id) const {
    return !search_.entity && (!only_ || only_->ids.contains(id));
}

Result<void> Listing::list_define(const records::Define& define, bool is_shown) {
    ECSD_TRY(schema_.apply(define));
    if (is_shown && shows_definition(define.definition.id)) {
        out_.emit(events::Kind::define, events::Definition{define.definition});
    }
    return {};
}

Result<void> Listing::list_redefine(const records::Redefine& redefine, bool is_shown) {
    std::vector<std::pair<Component, const Component*>> changes;
    for (const auto& [from, to] : redefine.changes) {
        if (is_shown && shows_definition(from) && schema_.catalog().contains(from)) {
            changes.emplace_back(schema_.catalog()[from], to ? &*to : nullptr);
        }
    }
    ECSD_TRY(schema_.apply(redefine));
    for (const auto& [from, to] : changes) {
        if (to != nullptr) {
            emit_redefinition(out_, from, *to);
        } else {
            out_.emit(events::Kind::undefine, events::Definition{from});
        }
    }
    return {};
}

// A name covers the whole of the request that gives it, since a spawn comes before its name.
Result<void> Listing::find_covered(const journal::Record& record) {
    covered_ = {holder_};
    if (name_.empty()) {
        return {};
    }
    return operations_.for_each(record, [&](const Operation& operation) {
        const auto* rename = std::get_if<records::Rename>(&operation);
        for (std::size_t i = 0; rename != nullptr && i < rename->names.size(); ++i) {
            if (rename->names[i] == name_) {
                holder_ = rename->entities[i];
                covered_.insert(holder_);
            } else if (rename->entities[i] == holder_) {
                holder_ = {};
            }
        }
        return Result<void>{};
    });
}

Result<void> run_journal(const Inquiry& inquiry, events::Sink& sink) {
    const Search& search = inquiry.search;
    const auto opened = Excerpt::open(inquiry);
    ECSD_TRY(opened);
    const Excerpt& excerpt = **opened;
    warn_if_cut(excerpt, search.entity);
    auto filters = check_filters(search, excerpt);
    ECSD_TRY(filters);

    Listing listing(search, excerpt, sink, std::move(*filters));
    const auto visit = [&](const journal::Record& record) -> Result<bool> {
        ECSD_TRY(listing.list(record));
        return sink.is_open();
    };
    ECSD_TRY(excerpt.read(visit, listing.interest()));
    // The remark's absence would tell a limited token that the client had made hidden changes.
    if (asks_for_sender(search) && excerpt.sight().sees_all() && !listing.has_seen_client()) {
        inquiry.recording.warn("nothing in this range came from a client with " +
                               sender_text(search));
    }
    return {};
}

}  // namespace ecsd::debugger
