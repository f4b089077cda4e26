// The parts of Transaction that do arithmetic.

#include <utility>

#include "world/transaction/transaction.hpp"

namespace ecsd::world {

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
            observer_->swept(sweep.runs(), input.component);
        }
    }
    if (is_last) {
        last_update_.emplace(std::move(sweep));
    } else {
        sweep.run(&undo_);
    }
}

}  // namespace ecsd::world
