#include "support/watch_model/watch_wire.hpp"

#include <algorithm>

#include "support/catch.hpp"
#include "types/description_codec.hpp"
#include "types/parameters.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test::watching {
namespace {

using flatbuffers::Offset;

/// Copies a frame into one that is being built, which can then refer to its tables. That lets the
/// model's codec do the parts that watches share with other commands.
class Graft {
public:
    Graft(FrameBuilder& into, const Frame& frame) : start_(frame.bytes().data()) {
        std::byte* data = nullptr;
        place_ = into.add_vector(frame.size(), 1, frame_alignment, data);
        place_ -= flatbuffers::uoffset_t{sizeof place_};
        std::ranges::copy(frame.bytes(), data);
    }

    template <class Table>
    Offset<Table> operator()(const Table* table) const {
        return place_ - static_cast<flatbuffers::uoffset_t>(
                            reinterpret_cast<const std::byte*>(table) - start_);
    }

private:
    const std::byte* start_;
    flatbuffers::uoffset_t place_ = 0;
};

Frame frame_of(const model::Command& command) {
    return std::move(model::encode({&command, 1}, 0).front());
}

const wire::Command* command_in(const Frame& frame) {
    return frame.message().body_as_Request()->commands()->Get(0);
}

struct CommandEncoder {
    FrameBuilder& frame;
    flatbuffers::FlatBufferBuilder& builder = frame.builder();

    template <class Action>
    Offset<wire::Command> wrap(
        Offset<Action> action,
        Offset<flatbuffers::Vector<Offset<wire::Parameter>>> parameters = 0) const {
        return wire::CreateCommand(builder, wire::ActionTraits<Action>::enum_value, action.Union(),
                                   parameters);
    }

    Offset<wire::Command> operator()(const model::Command& command) const {
        const auto encoded = frame_of(command);
        return Graft(frame, encoded)(command_in(encoded));
    }

    Offset<flatbuffers::Vector<Offset<wire::Parameter>>> parameters_of(const Watch& watch) const {
        std::vector<Offset<wire::Parameter>> tables;
        const auto add = [&](const Parameter& parameter) {
            tables.push_back(encode_parameter(builder, parameter));
        };
        if (const auto* filter = std::get_if<model::Filter>(&watch.target)) {
            std::ranges::for_each(filter->parameters, add);
        }
        std::ranges::for_each(watch.order.parameters, add);
        return tables.empty() ? 0 : builder.CreateVector(tables);
    }

    Offset<wire::Command> operator()(const Watch& watch) const {
        const auto encoded = frame_of(model::Get{watch.target, watch.selection});
        const auto& get = *command_in(encoded)->action_as_Get();
        const Graft graft(frame, encoded);
        const auto from = watch.resume.value_or(WorldPosition{});
        const wire::Position resume{from.epoch, number(from.sequence)};
        const auto parameters = parameters_of(watch);
        const auto order = watch.order.text.empty() ? 0 : builder.CreateString(watch.order.text);
        return wrap(wire::CreateWatch(builder, watch.id, get.target_type(), graft(get.target()),
                                      graft(get.selection()), watch.skip, watch.last_values,
                                      watch.interval_us, watch.window,
                                      watch.resume ? &resume : nullptr, order, watch.limit),
                    parameters);
    }

    Offset<wire::Command> operator()(const Rewatch& rewatch) const {
        const auto parameters = parameters_of(rewatch.watch);
        return wrap(wire::CreateRewatch(builder, rewatch.watch.id), parameters);
    }

    Offset<wire::Command> operator()(const Migrate& migrate) const {
        const auto define = frame_of(model::Define{migrate.components});
        const auto components =
            Graft(frame, define)(command_in(define)->action_as_Define()->components());
        const auto describe = frame_of(model::Describe{migrate.undefine});
        const auto names =
            Graft(frame, describe)(command_in(describe)->action_as_Describe()->names());
        return wrap(wire::CreateMigrate(builder, components, names, true));
    }

    Offset<wire::Command> operator()(Unwatch unwatch) const {
        return wrap(wire::CreateUnwatch(builder, unwatch.id));
    }
    Offset<wire::Command> operator()(Seek seek) const {
        return wrap(wire::CreateSeekDirect(builder, std::to_string(seek.sequence).c_str()));
    }
    Offset<wire::Command> operator()(Step step) const {
        return wrap(wire::CreateStep(builder, step.count));
    }
    Offset<wire::Command> operator()(Snapshot /*snapshot*/) const {
        return wrap(wire::CreateSnapshot(builder));
    }
    Offset<wire::Command> operator()(const Mark& mark) const {
        return wrap(wire::CreateMarkDirect(builder, mark.label.c_str(), mark.keep));
    }
    Offset<wire::Command> operator()(const Unmark& unmark) const {
        return wrap(wire::CreateUnmarkDirect(builder, unmark.label.c_str()));
    }
    Offset<wire::Command> operator()(const Handover& handover) const {
        return wrap(wire::CreateHandoverDirect(builder, handover.successor.c_str()));
    }
    Offset<wire::Command> operator()(Recover recover) const {
        return wrap(wire::CreateRecover(builder, recover.confirm));
    }
    Offset<wire::Command> operator()(Backup /*backup*/) const {
        return wrap(wire::CreateBackup(builder));
    }
    Offset<wire::Command> operator()(ReadBackup read) const {
        return wrap(wire::CreateReadBackup(builder, read.file));
    }
    Offset<wire::Command> operator()(const Restore& restore) const {
        const wire::Handle entity{restore.entity.slot, restore.entity.generation};
        return wrap(wire::CreateRestoreDirect(builder, &entity, nullptr, restore.moment.c_str()));
    }
    Offset<wire::Command> operator()(Stats /*stats*/) const {
        return wrap(wire::CreateStats(builder));
    }
    Offset<wire::Command> operator()(ReadLog read) const {
        return wrap(wire::CreateReadLog(builder, 0, -1, wire::LogLevel::Debug, read.follow));
    }
    Offset<wire::Command> operator()(const WriteLog& line) const {
        return wrap(wire::CreateWriteLogDirect(builder, wire::LogLevel::Info, line.text.c_str()));
    }
};

model::Handles handles_in(const flatbuffers::Vector<const wire::Handle*>* list) {
    model::Handles handles;
    for (const auto* handle : elements(list)) {
        handles.push_back({handle->slot(), handle->generation()});
    }
    return handles;
}

Part decode_part(const Frame& frame, const wire::WatchPart& table) {
    FrameBuilder reply(std::pmr::new_delete_resource());
    const auto rows = Graft(reply, frame)(table.rows());
    const std::vector results{
        wire::CreateResultPart(reply.builder(), 0, 0, wire::Output::Rows, rows.Union())};
    const auto as_reply = reply.finish(wire::CreateReplyDirect(reply.builder(), 0, 0, &results));
    Part part{table.event(),
              table.names(),
              table.ttls(),
              {},
              std::move(model::decode({&as_reply, 1}).answers.at(0).rows),
              handles_in(table.cascade_from())};
    for (const auto* column : elements(table.rows()->columns())) {
        if (!part.columns.insert(column->component()->id()).second) {
            FAIL("a part has two columns of one component");
        }
    }
    return part;
}

}  // namespace

model::Command query_for(const Watch& watch) {
    if (const auto* filter = std::get_if<model::Filter>(&watch.target)) {
        return model::Query{*filter, watch.selection, 0, watch.limit, watch.order};
    }
    return model::Get{watch.target, watch.selection, true};
}

Frame encode_hello(Id client, std::optional<WorldPosition> seen, const char* token) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    const wire::Id id{client.high, client.low};
    const auto position =
        seen ? wire::Position{seen->epoch, number(seen->sequence)} : wire::Position{};
    return frame.finish(wire::CreateHelloDirect(frame.builder(), 1, "tester", &id, token, nullptr,
                                                seen ? &position : nullptr));
}

Frame encode_request(const Request& request, std::uint64_t number, bool retry) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    std::vector<Offset<wire::Command>> commands;
    for (const auto& command : request) {
        commands.push_back(std::visit(CommandEncoder{frame}, command));
    }
    return frame.finish(wire::CreateRequestDirect(frame.builder(), number, &commands, false,
                                                  nullptr, nullptr, retry));
}

Frame encode_taken(std::uint32_t id, std::uint32_t updates) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    return frame.finish(wire::CreateTaken(frame.builder(), id, updates));
}

std::string Update::summary() const {
    std::string text = reset ? "reset" : "";
    for (const Part& part : parts) {
        text += std::string(text.empty() ? "" : "; ") + wire::EnumNameWatchEvent(part.event);
        for (const auto& row : part.rows) {
            text += " " + to_string(row.entity);
        }
    }
    return text;
}

Update decode_update(std::span<const Frame> frames) {
    const auto& first = *frames.front().message().body_as_WatchUpdate();
    Update update{first.id(), first.sequence(), first.reset(), {}, {}, {}, frames.size()};
    for (const Frame& frame : frames) {
        const auto* body = frame.message().body_as_WatchUpdate();
        if (body == nullptr || body->id() != update.id || body->sequence() != update.sequence ||
            (body->reset() && body != &first) || (body->ranking() != nullptr && body->more())) {
            FAIL("an update's frames do not belong together");
        }
        for (const auto* table : elements(body->descriptions())) {
            update.descriptions.push_back(decode_description(*table).value());
        }
        for (const auto* part : elements(body->parts())) {
            update.parts.push_back(decode_part(frame, *part));
        }
        if (body->ranking() != nullptr) {
            update.ranking = handles_in(body->ranking());
        }
        if (const auto* error = body->error()) {
            update.error = {static_cast<ErrorCode>(error->code()),
                            std::string(view(error->message()))};
        }
    }
    return update;
}

}  // namespace ecsd::test::watching
