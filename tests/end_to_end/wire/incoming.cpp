#include "end_to_end/wire/incoming.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

#include <protocol_generated.h>

namespace ecsd::test {
namespace {

void expect(bool holds, const char* promise) {
    if (!holds) {
        throw std::runtime_error(std::string("the server broke a promise: ") + promise);
    }
}

std::string text(const flatbuffers::String* string) {
    return string != nullptr ? string->str() : "";
}

template <class Vector, class Visit>
void for_each(const Vector* vector, Visit visit) {
    for (flatbuffers::uoffset_t i = 0; vector != nullptr && i < vector->size(); ++i) {
        visit(*vector->Get(i));
    }
}

void append(std::vector<std::uint64_t>& numbers, const std::uint8_t* bytes, std::size_t count) {
    numbers.resize(numbers.size() + count);
    std::memcpy(numbers.data() + numbers.size() - count, bytes, count * sizeof(numbers[0]));
}

void read(const wire::Error& error, Message& message) {
    message.code = wire::EnumNameErrorCode(error.code());
    message.error = text(error.message());
    message.command_at_fault = error.command();
}

void read(const wire::Welcome& welcome, Message& message) {
    const auto& limits = *welcome.limits();
    message.welcome = {welcome.version(),
                       {welcome.world()->high(), welcome.world()->low()},
                       {welcome.position()->epoch(), welcome.position()->sequence()},
                       welcome.connection(),
                       {{"frame_bytes", limits.frame_bytes()},
                        {"request_bytes", limits.request_bytes()},
                        {"reply_bytes", limits.reply_bytes()},
                        {"commands", limits.commands()},
                        {"entities", limits.entities()}},
                       welcome.read_only()};
    if (const auto* at = welcome.at()) {
        message.welcome.at = at->sequence();
    }
}

void read(const wire::Events& events, Message& message) {
    message.done = events.done();
    for_each(events.events(), [&](const wire::Event& event) {
        if (const auto* heading = event.heading()) {
            message.event_sequences.push_back(heading->sequence());
        }
    });
    if (const auto* error = events.error()) {
        read(*error, message);
    }
}

void read(const wire::LogLines& page, Message& message) {
    message.missed += page.missed();
    message.next_line = page.next();
    for_each(page.lines(), [&](const wire::LogLine& line) {
        message.lines.push_back({line.number(), static_cast<Level>(line.level()),
                                 text(line.source()), text(line.text())});
    });
}

void read(const wire::Statistics& from, Message& message) {
    const auto& latency = *from.latency();
    auto& to = message.statistics;
    to = {from.uptime_ms(),
          from.entities(),
          from.client_count(),
          from.world_bytes(),
          from.buffered_bytes(),
          from.requests(),
          from.refused(),
          from.stale_handles(),
          {latency.p50_ns(), latency.p90_ns(), latency.p99_ns(), latency.p999_ns(),
           latency.max_ns()}};
    to.readers = {from.readers(), from.feeds(), from.waiting_readers()};
    to.memory_bytes = from.memory_bytes();
    to.memory_limit_bytes = from.memory_limit_bytes();
    for_each(from.tables(),
             [&](const auto& table) { to.table_entities.push_back(table.entities()); });
    for_each(from.components(), [&](const auto& component) {
        to.component_entities[text(component.name())] = component.entities();
        to.component_bytes[text(component.name())] = component.bytes();
    });
    for_each(from.clients(), [&](const auto& client) {
        to.clients[text(client.name())] = {
            client.connection(),    {client.id()->high(), client.id()->low()},
            text(client.address()), client.requests(),
            client.refused(),       client.stale_handles(),
            client.buffered_bytes()};
    });
}

void read(const wire::Rows& rows, const std::uint8_t* frame, Message& message) {
    if (rows.handle_runs() == nullptr) {
        append(message.handles, rows.handles()->Data(), rows.handles()->size());
    } else {
        for (const auto* run : *rows.handle_runs()) {
            const auto first =
                std::uint64_t{run->first().generation()} << 32U | run->first().slot();
            for (std::uint32_t i = 0; i < run->count(); ++i) {
                message.handles.push_back(first + i);
            }
        }
    }
    if (rows.columns() != nullptr && rows.columns()->size() > 0) {
        const auto& data = *rows.columns()->Get(0)->data();
        expect((data.Data() - frame) % 32 == 0, "a column starts at a multiple of 32 bytes");
        append(message.values, data.Data(), data.size() / sizeof(std::uint64_t));
    }
}

void read(const wire::ResultPart& result, const std::uint8_t* frame, Message& message) {
    if (result.command() == message.counts.size()) {
        message.counts.push_back(0);
    }
    expect(result.command() + 1 == message.counts.size(), "each command has parts, in order");
    message.counts.back() += result.count();
    if (const auto* rows = result.output_as_Rows()) {
        read(*rows, frame, message);
    } else if (const auto* described = result.output_as_Descriptions()) {
        const auto& ref = *described->components()->Get(0)->ref();
        message.defined = {ref.id(), ref.revision()};
    } else if (const auto* digest = result.output_as_Digest()) {
        message.hash = text(digest->hash());
    } else if (const auto* statistics = result.output_as_Statistics()) {
        read(*statistics, message);
    } else if (const auto* page = result.output_as_LogLines()) {
        read(*page, message);
    }
}

/// False if the message goes on in the next frame.
bool read_frame(const std::uint8_t* frame, std::size_t size, Message& message) {
    flatbuffers::Verifier verifier(frame, size);
    expect(wire::VerifySizePrefixedMessageBuffer(verifier), "frames are valid");
    const auto& root = *wire::GetSizePrefixedMessage(frame);
    const auto* reply = root.body_as_Reply();
    expect(message.frames++ == 0 || (reply != nullptr && reply->number() == message.number &&
                                     reply->sequence() == message.sequence),
           "a reply's frames come together, and show one moment");
    message.kind = wire::EnumNameBody(root.body_type());
    if (reply != nullptr) {
        message.number = reply->number();
        message.sequence = reply->sequence();
        message.recalled = reply->recalled();
        for_each(reply->results(), [&](const auto& result) { read(result, frame, message); });
        if (reply->error() != nullptr) {
            read(*reply->error(), message);
        }
        return !reply->more();
    }
    if (const auto* welcome = root.body_as_Welcome()) {
        read(*welcome, message);
    } else if (const auto* error = root.body_as_Error()) {
        read(*error, message);
    } else if (const auto* page = root.body_as_LogLines()) {
        read(*page, message);
    } else if (const auto* events = root.body_as_Events()) {
        read(*events, message);
    } else if (const auto* update = root.body_as_WatchUpdate()) {
        message.sequence = update->sequence();
        message.reset = update->reset();
    }
    return true;
}

}  // namespace

std::optional<Message> Decoder::next() {
    for (std::uint32_t rest = 0; unread_.size() >= sizeof rest;) {
        std::memcpy(&rest, unread_.data(), sizeof rest);
        const std::size_t size = sizeof rest + rest;
        if (unread_.size() < size) {
            break;
        }
        std::vector<std::uint64_t> aligned(size / sizeof(std::uint64_t) + 1);
        std::memcpy(aligned.data(), unread_.data(), size);
        unread_.erase(0, size);
        if (read_frame(reinterpret_cast<const std::uint8_t*>(aligned.data()), size, partial_)) {
            return std::exchange(partial_, {});
        }
    }
    return std::nullopt;
}

}  // namespace ecsd::test
