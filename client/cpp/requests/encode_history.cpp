// The commands about history, and about who writes it.

#include "cpp/requests/command_encoder.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {

void CommandEncoder::note_history(Answer answer, std::string_view feature, Repeat repeat) {
    command().answer = answer;
    plan_.need(feature);
    plan_.repeat = repeat;
}

Result<void> CommandEncoder::encode(const HistoryAction& action) {
    return std::visit([this](const auto& arguments) { return encode(arguments); }, action);
}

Result<void> CommandEncoder::encode(const Snapshot& /*snapshot*/) {
    note_history(Answer::moment, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateSnapshot(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const Mark& mark) {
    note_history(Answer::moment, journal_feature, Repeat::never);
    Cost cost;
    cost.fixed_bytes += mark.label.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateMark(frame_.builder(), write_text(mark.label, frame_), mark.keep);
    });
}

Result<void> CommandEncoder::encode(const BeginBackup& /*backup*/) {
    note_history(Answer::files, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateBackup(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const ReadBackup& read) {
    note_history(Answer::bytes, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) {
        return wire::CreateReadBackup(frame_.builder(), read.file, read.offset);
    });
}

Result<void> CommandEncoder::encode(const Seek& seek) {
    note_history(Answer::moment, replay_feature, Repeat::freely);
    Cost cost;
    cost.fixed_bytes += seek.moment.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateSeek(frame_.builder(), write_text(seek.moment, frame_));
    });
}

Result<void> CommandEncoder::encode(const Step& step) {
    note_history(Answer::moment, replay_feature, Repeat::never);
    return add_pieces({},
                      [&](Run /*run*/) { return wire::CreateStep(frame_.builder(), step.count); });
}

Result<void> CommandEncoder::encode(const Unmark& unmark) {
    note_history(Answer::moment, journal_feature, Repeat::never);
    plan_.need(unmark_feature);
    Cost cost;
    cost.fixed_bytes += unmark.label.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateUnmark(frame_.builder(), write_text(unmark.label, frame_));
    });
}

Result<void> CommandEncoder::encode(const Restore& restore) {
    note_history(Answer::restoration, journal_feature, Repeat::freely);
    plan_.need(restore_feature);
    if (!restore.dry_run) {
        note_write();
    }
    Cost cost;
    cost.fixed_bytes += restore.name.size() + restore.moment.size();
    return add_pieces(cost, [&](Run /*run*/) {
        const wire::Handle entity{restore.entity.slot, restore.entity.generation};
        const auto name = write_text(restore.name, frame_);
        const auto moment = write_text(restore.moment, frame_);
        return wire::CreateRestore(frame_.builder(), &entity, name, moment, restore.take_back,
                                   restore.dry_run);
    });
}

Result<void> CommandEncoder::encode(const Handover& handover) {
    note_history(Answer::succession, cluster_feature, Repeat::never);
    Cost cost;
    cost.fixed_bytes += handover.successor.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateHandover(frame_.builder(), write_text(handover.successor, frame_));
    });
}

Result<void> CommandEncoder::encode(const Recover& recover) {
    note_history(Answer::succession, cluster_feature,
                 recover.allow_loss ? Repeat::never : Repeat::freely);
    return add_pieces(
        {}, [&](Run /*run*/) { return wire::CreateRecover(frame_.builder(), recover.allow_loss); });
}

}  // namespace ecsd::detail
