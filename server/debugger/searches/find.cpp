#include <utility>
#include <variant>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "debugger/change_record.hpp"
#include "debugger/emitting/change.hpp"
#include "debugger/searches/query.hpp"

namespace ecsd::debugger {
namespace {

struct Finding {
    /// Without a request, if the matches were there at the start.
    Heading heading;
    /// Empty if there never were any.
    std::vector<Entity> matches;
};

/// Adds all that an update with a filter may have matched, and that no later part of its request
/// names. Its condition is no guide, since the values that it tested may have changed.
void add_candidates(const world::World& world, const records::UpdateMatches& operation,
                    std::vector<Entity>& entities) {
    if (!records::check_operation(operation, world.catalog())) {
        return;  // The request went on to migrate, so all will be tested.
    }
    const records::FilterSpec spec{operation.filter.all_of, operation.filter.none_of};
    auto unlimited = world::Budget::unlimited();
    records::narrowed_for(operation.assignments.trees, spec.in(world))
        .for_each_run(unlimited, [&](const world::Run& run) {
            for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
                entities.push_back(world.entities().handle_at(slot));
            }
            return true;
        });
}

/// Applies the next sample or record, and gives it. Null at the excerpt's end.
Result<const journal::Record*> advance(Excerpt& excerpt) {
    auto& player = excerpt.player();
    auto next = player.apply_sample();
    if (!next || *next != nullptr) {
        return next;
    }
    excerpt.sample_notes().check(player);
    if (player.sequence() == excerpt.end()) {
        return next;
    }
    next = player.peek();
    ECSD_TRY(next);
    invariant(*next != nullptr, "an excerpt ends within its recording");
    ECSD_TRY(player.apply());
    return next;
}

/// Leaves the player at the finding, whose heading views the player's record.
Result<Finding> first_match(Excerpt& excerpt, Query& query) {
    auto& player = excerpt.player();
    Finding finding{{excerpt.start()}, query.all_matches(player.ledger().world_time)};
    ChangeReader operations;
    std::vector<Entity> touched;
    excerpt.sample_notes().check(player);
    while (finding.matches.empty()) {
        const auto record = advance(excerpt);
        ECSD_TRY(record);
        if (*record == nullptr) {
            break;
        }
        if ((*record)->kind != journal::RecordKind::change &&
            (*record)->kind != journal::RecordKind::sample) {
            continue;
        }
        touched.clear();
        bool is_migration = false;
        const Overloaded note{
            [](const records::Define&) {}, [&](const records::Redefine&) { is_migration = true; },
            [&](const records::UpdateMatches& update) {
                add_candidates(player.world(), update, touched);
            },
            [&](const records::ListsEntities auto& listed) {
                touched.insert(touched.end(), listed.entities.begin(), listed.entities.end());
            }};
        ECSD_TRY(operations.for_each(**record, [&](const records::Operation& operation) {
            std::visit(note, operation);
            return Result<void>{};
        }));
        const auto now = player.ledger().world_time;
        finding = {heading_of(**record),
                   is_migration ? query.all_matches(now) : query.new_matches(touched, now)};
    }
    return finding;
}

void emit_finding(Emitter out, const replay::Player& player, const Finding& finding) {
    const auto& world = player.world();
    const Entity entity = finding.matches.front();
    events::Change match{entity, std::string{world.names().of(entity.slot)}};
    match.after = values_in(out, world, entity.slot);
    match.ttl = TimeToLive{world.deadlines().of(entity.slot), player.ledger().world_time}.left();
    match.count = finding.matches.size();
    out.introduce(finding.heading);
    out.emit(finding.heading.time ? events::Kind::match : events::Kind::already, std::move(match));
}

}  // namespace

Result<void> run_find(const Inquiry& inquiry, events::Sink& sink) {
    const Search& search = inquiry.search;
    const auto opened = Excerpt::open(inquiry);
    ECSD_TRY(opened);
    Excerpt& excerpt = **opened;
    warn_if_cut(excerpt, search.entity);
    const Survey survey(excerpt, Query::entities_in(search));
    Query query(search, survey, excerpt.world());
    ECSD_TRY(query.prepare());
    if (search.entity) {
        ECSD_TRY(survey.entities(*search.entity));
    }

    const auto finding = first_match(excerpt, query);
    ECSD_TRY(finding);
    if (finding->matches.empty()) {
        ECSD_TRY(excerpt.check_end());
        inquiry.recording.warn(fmt::format("nothing matched from sequence {} to {}",
                                           number(excerpt.start()), number(excerpt.end())));
    } else {
        emit_finding(Emitter(sink, excerpt.sight()), excerpt.player(), *finding);
    }
    return {};
}

}  // namespace ecsd::debugger
