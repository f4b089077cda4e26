#include "journal/marks.hpp"

#include <memory>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::journal {

// A user drops a kept mark by removing its file.
void Marks::forget_removed() {
    try {
        for (auto& mark : ledger_.marks) {
            mark.kept = mark.kept && environment_.disk.size_of(kept_name(mark.label));
        }
    } catch (const DiskError&) {
        return;  // Nothing shows that the rest have gone.
    }
    if (!inventory_.starts_empty && !inventory_.snapshots.empty()) {
        ledger_.drop_marks_before(inventory_.snapshots.front().sequence);
    }
}

Result<void> Marks::check_new_label(std::string_view label) const {
    ECSD_TRY(check_label(label));
    if (const auto* mark = ledger_.find_mark(label)) {
        return failure(ErrorCode::name_taken, "the label {} already marks sequence {}",
                       in_quotes(mark->label), number(mark->sequence));
    }
    if (snapshotter_.is_keeping(label)) {
        return failure(ErrorCode::name_taken, "a mark with the label {} is being written",
                       in_quotes(label));
    }
    if (ledger_.marks.size() >= max_count) {
        return failure(ErrorCode::limit_exceeded, "the journal already holds {} marks", max_count);
    }
    return catching_disk_errors([&]() -> Result<void> {
        if (const auto name = kept_name(std::string(label)); environment_.disk.size_of(name)) {
            return failure(ErrorCode::name_taken, "{} is in the way; choose another label",
                           environment_.disk.path(name));
        }
        return {};
    });
}

void Marks::add(const wire::Mark& command, const records::Origin& origin,
                const commands::HistoryAdmin::Answer& answer) {
    if (const auto checked = check_new_label(view(command.label())); !checked) {
        answer(checked.error());
        return;
    }
    const MarkInfo mark{std::string(view(command.label())), ledger_.sequence,
                        environment_.wall_clock(), command.keep()};
    const auto payload = std::make_shared<ByteWriter>();
    MarkRecord{mark, origin}.write(*payload);
    const auto record = [this, mark, payload, answer](const Result<void>& ready) {
        const auto added = ready ? append_(*payload) : ready;
        if (ready && mark.kept) {
            // Its snapshot is on the disk, and that is enough even if the record found no room.
            ledger_.put_mark(mark);
        } else if (!added) {
            answer(added.error());
            return;
        }
        answer(commands::moment_output(mark.sequence, mark.time));
    };
    if (mark.kept) {
        snapshotter_.keep(mark, record);
    } else {
        record({});
    }
}

}  // namespace ecsd::journal
