// The commands about history.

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

}  // namespace ecsd::detail
