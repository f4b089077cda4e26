#include "journal/admin/marks.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "journal/upkeep/chore.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::journal {

// A user may also drop a kept mark by removing its file.
void Marks::forget_removed() {
    try {
        for (auto& mark : ledger_.marks) {
            mark.kept = mark.kept && environment_.disk.size_of(kept_name(mark.label));
        }
    } catch (const DiskError&) {
        return;  // Nothing shows that the rest have gone.
    }
    ledger_.drop_marks_before(inventory_.oldest().sequence);
}

Result<void> Marks::check_settled(std::string_view label) const {
    ECSD_TRY(check_label(label));
    const bool is_dropping = dropping_.contains(lower_case(label));
    if (is_dropping || snapshotter_.is_keeping(label)) {
        return failure(ErrorCode::name_taken, "a mark with the label {} is being {}",
                       in_quotes(label), is_dropping ? "dropped" : "written");
    }
    return {};
}

Result<MarkInfo> Marks::find(std::string_view label) const {
    ECSD_TRY(check_settled(label));
    if (const auto* mark = ledger_.find_mark(label)) {
        return *mark;
    }
    std::vector<std::string_view> labels;
    labels.reserve(ledger_.marks.size());
    for (const auto& mark : ledger_.marks) {
        labels.emplace_back(mark.label);
    }
    return failure(ErrorCode::unknown_name, "no mark has the label {}.{}", in_quotes(label),
                   suggestion(label, labels));
}

Result<void> Marks::check_new_label(std::string_view label) const {
    ECSD_TRY(check_settled(label));
    if (const auto* mark = ledger_.find_mark(label)) {
        return failure(ErrorCode::name_taken, "the label {} already marks sequence {}",
                       in_quotes(mark->label), number(mark->sequence));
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
    if (mark.kept && is_shared_) {
        add_and_keep(mark, payload, answer);
        return;
    }
    const auto record = [this, mark, payload, answer](const Result<void>& ready) {
        const auto added = ready ? append_(RecordKind::mark, *payload) : ready;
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

// The record goes first, so that each follower gets it while its world is still at that moment.
void Marks::add_and_keep(const MarkInfo& mark, const std::shared_ptr<ByteWriter>& payload,
                         const commands::HistoryAdmin::Answer& answer) {
    if (const auto added = append_(RecordKind::mark, *payload); !added) {
        answer(added.error());
        return;
    }
    snapshotter_.keep(mark, [this, mark, payload, answer](const Result<void>& written) {
        if (written) {
            settle_snapshot(mark);
            answer(commands::moment_output(mark.sequence, mark.time));
        } else {
            // If this fails too, it leaves a plain mark.
            static_cast<void>(append_(RecordKind::unmark, *payload));
            answer(written.error());
        }
    });
}

void Marks::copied(const Record& record) {
    if (!is_shared_ || (record.kind != RecordKind::mark && record.kind != RecordKind::unmark)) {
        return;
    }
    ByteReader in(record.payload);
    const auto mark = MarkRecord::read(in).mark;
    if (record.kind == RecordKind::unmark) {
        remove_snapshot(mark.label);
    } else if (mark.kept && mark.sequence == ledger_.sequence &&
               !snapshotter_.is_keeping(mark.label)) {
        snapshotter_.keep(mark, [this, mark](const Result<void>& written) {
            if (written) {
                settle_snapshot(mark);
            } else {
                environment_.log.write(log::Level::warn,
                                       fmt::format("the mark {} is not kept here: {}",
                                                   in_quotes(mark.label), written.error().message));
            }
        });
    }
}

void Marks::install_fetched(const std::string& label,
                            std::function<void(const Result<void>&)> done) {
    const auto rename = [name = kept_name(label)](Disk& disk) {
        disk.rename(unfinished_name(fetched_name), name);
        disk.sync();
    };
    do_chore(environment_, appender_, rename, std::move(done));
}

// A leader may have dropped the mark while its snapshot was being written.
void Marks::settle_snapshot(const MarkInfo& mark) {
    if (const auto* now = ledger_.find_mark(mark.label); now != nullptr && now->time == mark.time) {
        ledger_.put_mark(mark);
    } else {
        remove_snapshot(mark.label);
    }
}

void Marks::remove_snapshot(const std::string& label) {
    const auto remove = [name = kept_name(label)](Disk& disk) {
        if (disk.size_of(name)) {
            disk.remove(name);
            disk.sync();
        }
    };
    do_chore(environment_, appender_, remove, [this](const Result<void>& removed) {
        if (!removed) {
            environment_.log.write(log::Level::warn, removed.error().message);
        }
    });
}

// The file goes first, since one that outlived the record would bring its label back. A crash
// between the two leaves a plain mark, and the client has then had no answer.
void Marks::drop(const wire::Unmark& command, const records::Origin& origin,
                 const commands::HistoryAdmin::Answer& answer) {
    const auto found = find(view(command.label()));
    if (!found) {
        answer(found.error());
        return;
    }
    const MarkInfo& mark = *found;
    const auto payload = std::make_shared<ByteWriter>();
    MarkRecord{mark, origin}.write(*payload);
    // So that no backup that starts meanwhile lists the file.
    ledger_.put_mark({mark.label, mark.sequence, mark.time, false});
    dropping_.insert(lower_case(mark.label));
    const auto remove = [mark](Disk& disk) {
        if (mark.kept) {
            disk.remove(kept_name(mark.label));
        }
        // Also for a file that a user has just removed.
        disk.sync();
    };
    const auto record = [this, mark, payload, answer](const Result<void>& removed) {
        dropping_.erase(lower_case(mark.label));
        if (!removed) {
            ledger_.put_mark(mark);
            answer(removed.error());
        } else if (const auto added = append_(RecordKind::unmark, *payload); added) {
            answer(commands::moment_output(mark.sequence, mark.time));
        } else if (mark.kept) {
            answer(
                failure(added.error().code,
                        "the snapshot of {} has gone, but the journal cannot yet take the record "
                        "that drops its label; try again",
                        in_quotes(mark.label)));
        } else {
            answer(added.error());
        }
    };
    do_chore(environment_, appender_, remove, record);
}

}  // namespace ecsd::journal
