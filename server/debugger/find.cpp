#include <variant>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "debugger/change.hpp"
#include "debugger/change_record.hpp"
#include "debugger/query.hpp"
#include "json/parameter_json.hpp"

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

/// Leaves the player at the finding, whose heading views the player's record.
Result<Finding> search(Excerpt& excerpt, Query& query) {
    auto& player = excerpt.player();
    Finding finding{{.sequence = excerpt.start(), .world_time = player.ledger().world_time},
                    query.all_matches(player.ledger().world_time)};
    ChangeReader operations;
    std::vector<Entity> touched;
    while (finding.matches.empty() && player.sequence() < excerpt.end()) {
        const auto record = player.peek();
        ECSD_TRY(record);
        invariant(*record != nullptr, "an excerpt ends within its recording");
        ECSD_TRY(player.apply());
        if ((*record)->kind != journal::RecordKind::change) {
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

void print(Printer& printer, const world::World& world, const Finding& finding) {
    const std::string_view kind = finding.heading.origin ? "match" : "already";
    const Entity entity = finding.matches.front();
    Components components;
    read_components(world, entity.slot, components);

    printer.introduce(finding.heading);
    if (!finding.heading.origin && !printer.wants_json()) {
        printer.text(kind, "matched at the start of the range, so the cause is earlier");
    }
    ChangePrinter(printer, entity, world.names().of(entity.slot))
        .match(kind, components, {world.deadlines().of(entity.slot), finding.heading.world_time},
               finding.matches.size());
}

}  // namespace

Result<bool> run_find(const FindOptions& options) {
    if (options.with.empty() && options.without.empty() && !options.where && !options.entity) {
        return failure(ErrorCode::invalid_argument,
                       "say what to find: an entity, --with, --without or --where");
    }
    const auto parameters = read_parameters(options.parameters);
    if (!parameters) {
        return at_place("--param", parameters.error());
    }
    const auto opened = Excerpt::open(options.source, options.range);
    ECSD_TRY(opened);
    Excerpt& excerpt = **opened;
    warn_if_cut(excerpt, options.entity);
    const Survey survey(excerpt, Query::entities_in(options, *parameters));
    Query query(options, *parameters, survey, excerpt.world());
    ECSD_TRY(query.prepare());
    if (options.entity) {
        ECSD_TRY(survey.entities(*options.entity));
    }

    const auto finding = search(excerpt, query);
    ECSD_TRY(finding);
    if (finding->matches.empty()) {
        ECSD_TRY(excerpt.check_end());
        warn(fmt::format("nothing matched from sequence {} to {}", number(excerpt.start()),
                         number(excerpt.end())));
        return false;
    }
    Printer printer(options.source.json);
    print(printer, excerpt.world(), *finding);
    ECSD_TRY(printer.finish({}));
    return true;
}

}  // namespace ecsd::debugger
