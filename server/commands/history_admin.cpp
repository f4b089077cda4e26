#include "commands/history_admin.hpp"

#include "commands/command_table.hpp"
#include "wire/features.hpp"

namespace ecsd::commands {

void HistoryAdmin::run(const wire::Command& command, const records::Origin& /*origin*/,
                       const access::Rights& /*rights*/, const Answer& answer) {
    answer(missing_feature(traits_of(command).history_feature));
}

HistoryAdmin::Output moment_output(Sequence sequence, WallTime time, const records::Origin& origin,
                                   std::vector<std::string> commands, bool samples_gone) {
    return [sequence, time, samples_gone, id = origin.id, client = std::string(origin.client),
            address = std::string(origin.address), note = std::string(origin.note),
            token = std::string(origin.token), lines = std::move(commands)](ReplyWriter& reply) {
        auto bytes = client.size() + address.size() + note.size() + token.size();
        for (const auto& line : lines) {
            bytes += line.size();
        }
        auto& builder = reply.prepare(bytes).builder();
        const wire::Id client_id{id.high, id.low};
        const auto client_text = builder.CreateString(client);
        const auto address_text = builder.CreateString(address);
        const auto note_text = builder.CreateString(note);
        const auto token_text = builder.CreateString(token);
        reply.add(
            0, wire::CreateMoment(builder, number(sequence), time.time_since_epoch().count(),
                                  client_text, &client_id, address_text, note_text,
                                  builder.CreateVectorOfStrings(lines), samples_gone, token_text));
    };
}

}  // namespace ecsd::commands
