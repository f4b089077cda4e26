#include "net/log_stream.hpp"

#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::net {
namespace {

constexpr std::size_t page_bytes = 64 * kibibyte;

Result<log::Level> read_level(wire::LogLevel level) {
    if (level > wire::LogLevel::Error) {
        return failure(ErrorCode::unsupported_feature, "there is no log level {}",
                       static_cast<int>(level));
    }
    return static_cast<log::Level>(level);
}

flatbuffers::Offset<wire::LogLines> encode(flatbuffers::FlatBufferBuilder& builder,
                                           const log::Page& page, std::uint64_t next) {
    std::vector<flatbuffers::Offset<wire::LogLine>> lines;
    lines.reserve(page.lines.size());
    for (const log::Line* line : page.lines) {
        const auto time =
            std::chrono::duration_cast<std::chrono::microseconds>(line->time.time_since_epoch());
        const auto source = builder.CreateString(line->source);
        lines.push_back(wire::CreateLogLine(builder, line->number, time.count(),
                                            static_cast<wire::LogLevel>(line->level), source,
                                            builder.CreateString(line->text)));
    }
    return wire::CreateLogLinesDirect(builder, page.missed, &lines, next);
}

}  // namespace

LogStream::~LogStream() {
    service_.log_followers.erase(peer_.connection);
}

Result<void> LogStream::run(commands::Context& context, const wire::ReadLog& command) {
    const auto level = read_level(command.level());
    ECSD_TRY(level);
    const auto& ring = service_.log.ring();
    if (command.first() > ring.next_number()) {
        return failure(ErrorCode::history_lost,
                       "the log has only {} lines, so it cannot resume from line {}; numbers start "
                       "again when the server does",
                       ring.next_number() - 1, command.first());
    }
    context.work.spend(ring.capacity());
    log::Sieve sieve{*level};
    if (!context.rights.sees_all()) {
        sieve.limited_token = peer_.source().token;
    }
    auto first = command.first() != 0 ? command.first() : ring.first_number();
    if (command.tail() >= 0) {
        // Lines that are gone still count as missed if the tail would have reached back to them.
        const auto start = log::start_of_tail(ring, command.tail(), sieve);
        first = start > ring.first_number() ? std::max(first, start) : first;
    }

    log::Cursor cursor(first, std::move(sieve));
    do {
        const auto page = cursor.read(ring, page_bytes);
        std::size_t bytes = 0;
        for (const log::Line* line : page.lines) {
            bytes += log::line_overhead_bytes + line->source.size() + line->text.size();
        }
        auto& builder = context.reply.prepare(bytes).builder();
        context.reply.add(page.lines.size(), encode(builder, page, cursor.next_number()));
    } while (!cursor.caught_up(ring));
    requested_reading_ = Reading{cursor, command.follow()};
    return {};
}

Result<void> LogStream::run(commands::Context& context, const wire::WriteLog& command) {
    const auto level = read_level(command.level());
    ECSD_TRY(level);
    const auto text = view(command.text());
    context.decoded_bytes.spend(text.size());
    if (!is_utf8(text)) {
        return failure(ErrorCode::invalid_argument, "the log line {} is not valid UTF-8",
                       in_quotes(text));
    }
    requested_lines_.push_back({context.reply.command(), *level, text});
    context.reply.add(1);
    return {};
}

void LogStream::settle(commands::Outcome& outcome, Instant now) {
    const auto reading = std::exchange(requested_reading_, std::nullopt);
    const auto lines = std::exchange(requested_lines_, {});
    if (outcome.refusal) {
        return;
    }
    if (reading && reading->follow) {
        following_ = reading->cursor;
        service_.log_followers.insert(peer_.connection);
    } else if (reading) {
        following_.reset();
        service_.log_followers.erase(peer_.connection);
    }
    std::vector<std::uint32_t> suppressed;
    for (const OwnLine& line : lines) {
        if (!service_.log.write_from(peer_.source(), line.level, line.text, now)) {
            suppressed.push_back(line.command);
        }
    }
    if (!suppressed.empty()) {
        commands::clear_counts(outcome.reply, suppressed);
    }
}

void LogStream::send_new_lines(Outbox& outbox) {
    const auto& ring = service_.log.ring();
    while (following_ && !following_->caught_up(ring) && !outbox.is_full()) {
        const auto page = following_->read(ring, page_bytes);
        if (page.missed > 0 || !page.lines.empty()) {
            FrameBuilder frame(&service_.buffers);
            outbox.push(frame.finish(encode(frame.builder(), page, following_->next_number())));
        }
    }
}

}  // namespace ecsd::net
