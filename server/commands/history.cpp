#include "history.hpp"

#include "failure.hpp"

namespace ecsd::commands {

void History::run(const wire::Command& command, const Origin& /*origin*/, const Answer& answer) {
    if (command.action_type() == wire::Action::Seek ||
        command.action_type() == wire::Action::Step) {
        answer(failure(
            ErrorCode::unsupported_feature,
            "only a replayed world can move in time; start one with `ecsd replay DIR --serve`"));
    } else {
        answer(failure(ErrorCode::unsupported_feature,
                       "this server writes no journal; that needs `ecsd --data DIR`"));
    }
}

bool is_about_history(const wire::Command& command) {
    return command.action() != nullptr && command.action_type() >= wire::Action::Snapshot &&
           command.action_type() <= wire::Action::Step;
}

History::Output moment_output(Sequence sequence, WallTime time, const Origin& origin) {
    return [sequence, time, id = origin.id, client = std::string(origin.client),
            address = std::string(origin.address),
            note = std::string(origin.note)](ReplyWriter& reply) {
        auto& builder = reply.prepare(client.size() + address.size() + note.size()).builder();
        const wire::Id client_id{id.high, id.low};
        const auto client_text = builder.CreateString(client);
        const auto address_text = builder.CreateString(address);
        reply.add(0, wire::CreateMoment(builder, static_cast<std::uint64_t>(sequence),
                                        time.time_since_epoch().count(), client_text, &client_id,
                                        address_text, builder.CreateString(note)));
    };
}

}  // namespace ecsd::commands
