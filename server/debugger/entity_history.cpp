#include "base/failure.hpp"
#include "debugger/change_record.hpp"
#include "debugger/tracker.hpp"

namespace ecsd::debugger {

Result<void> run_history(const HistoryOptions& options) {
    const auto opened = Excerpt::open(options.source, options.range);
    ECSD_TRY(opened);
    const Excerpt& excerpt = **opened;
    const Survey survey(excerpt, {options.entity});
    const auto only = survey.lineage(options.component);
    ECSD_TRY(only);
    warn_if_cut(excerpt, options.entity);
    const auto entities = survey.entities(options.entity);
    ECSD_TRY(entities);

    Printer printer(options.source.json);
    Tracker tracker(printer, excerpt.world(), *entities, *only);
    ChangeReader operations;
    return printer.finish(excerpt.read([&](const journal::Record& record) -> Result<bool> {
        if (record.kind == journal::RecordKind::change) {
            printer.introduce(heading_of(record));
            ECSD_TRY(operations.for_each(record, [&](const auto& operation) {
                return tracker.apply(operation, record.world_time);
            }));
        }
        return printer.is_open();
    }));
}

}  // namespace ecsd::debugger
