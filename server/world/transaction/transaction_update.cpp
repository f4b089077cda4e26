// The parts of Transaction that do arithmetic.

#include <array>
#include <utility>

#include "world/transaction/transaction.hpp"

namespace ecsd::world {
namespace {

void report_written(Observer& observer, const World& world, std::span<const Run> runs,
                    ComponentId component) {
    std::array<Entity, chunk_rows> entities;
    for (const Run& run : runs) {
        world.handles_of(run, entities.data());
        observer.written(std::span{entities}.first(run.count), component);
    }
}

}  // namespace

void Transaction::update(std::unique_ptr<Rewrite> rewrite, Runs runs, bool is_last) {
    invariant(!last_update_, "nothing follows a transaction's last update");
    if (runs.empty()) {
        return;
    }
    Sweep sweep(world_, world_.sparse_, std::move(rewrite), std::move(runs));
    for (const auto& input : sweep.inputs()) {
        if (!input.is_written()) {
            continue;
        }
        const CellPart part{input.written_begin, input.written_end};
        ruled_.writing(sweep.runs(), input.component, part);
        is_last = is_last && !ruled_.has_field_rule(input.component, part);
        if (observer_ != nullptr) {
            report_written(*observer_, world_, sweep.runs(), input.component);
        }
    }
    if (is_last) {
        last_update_.emplace(std::move(sweep));
    } else {
        sweep.run(&undo_);
    }
}

}  // namespace ecsd::world
