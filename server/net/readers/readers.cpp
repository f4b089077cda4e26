#include "net/readers/readers.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <unistd.h>

#include "access/rights_codec.hpp"
#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "net/service.hpp"

namespace ecsd::net {

void Readers::stop() noexcept {
    launcher_ = nullptr;
    for (Reader* reader : std::exchange(all_, {})) {
        reader->process_.reset();
    }
}

Result<std::unique_ptr<Reader>> Readers::open(ReaderKind kind, std::span<const std::byte> question,
                                              std::uint64_t connection,
                                              const access::Rights& rights,
                                              std::function<void()> wake) {
    ECSD_TRY(check_room(kind));
    auto reader = std::make_unique<Reader>(service_, kind, service_.store.durability().expose(),
                                           std::move(wake));
    reader->send(encode_task(*reader, question, connection, rights));
    all_.push_back(reader.get());
    advance();
    return reader;
}

Result<std::unique_ptr<ReaderJob>> Readers::ask(std::span<const std::byte> question,
                                                std::size_t max_answer_bytes,
                                                ReaderJob::Done done) {
    auto job = std::make_unique<ReaderJob>(max_answer_bytes, std::move(done));
    auto reader = open(ReaderKind::job, question, 0, *access::unrestricted(),
                       [this, weak = std::weak_ptr(job->self_)] {
                           launcher_->post([weak] {
                               if (const auto alive = weak.lock()) {
                                   (*alive)->poll();
                               }
                           });
                       });
    ECSD_TRY(reader);
    job->reader_ = std::move(*reader);
    return job;
}

Result<void> Readers::check_room(ReaderKind kind) const {
    const auto& limits = service_.limits.past;
    if (!source_ || launcher_ == nullptr) {
        return failure(ErrorCode::unsupported_feature,
                       "this server keeps no past; that needs `ecsd --data DIR`");
    }
    if (kind == ReaderKind::feed) {
        const auto feeds = std::ranges::count_if(all_, [](const Reader* reader) {
            return reader->kind() == ReaderKind::feed && !reader->failure_;
        });
        if (std::cmp_greater_equal(feeds, limits.feeds)) {
            return failure(ErrorCode::limit_exceeded,
                           "the server already has {} feeds (--max-feeds)", limits.feeds);
        }
        return {};
    }
    if (limits.readers == 0) {
        return failure(ErrorCode::unsupported_feature,
                       "this server does not read the past (--max-readers 0)");
    }
    if (counts().waiting >= ReaderLimits::waiting) {
        return failure(ErrorCode::limit_exceeded,
                       "{} clients already wait for the {} readers of the past (--max-readers); "
                       "try again",
                       ReaderLimits::waiting, limits.readers);
    }
    return {};
}

Frame Readers::encode_task(const Reader& reader, std::span<const std::byte> question,
                           std::uint64_t connection, const access::Rights& rights) const {
    const auto& source = source_.value();
    const auto given_memory = service_.limits.past.memory_bytes;
    const auto usual_memory =
        std::max(2 * service_.store.memory().bytes(), ReaderLimits::least_default_memory_bytes);
    flatbuffers::FlatBufferBuilder granted;
    granted.Finish(access::encode_rights(granted, rights));
    const ReaderTask task{.kind = reader.kind(),
                          .daemon = getpid(),
                          .last_index = static_cast<std::uint64_t>(reader.known_),
                          .asked = service_.store.sequence(),
                          .earliest = source.earliest,
                          .memory_bytes = given_memory != 0 ? given_memory : usual_memory,
                          .world = service_.world_id,
                          .epoch = service_.epoch,
                          .connection = connection,
                          .request_limits = service_.store.limits(),
                          .frame_bytes = service_.limits.frame_bytes,
                          .path_bytes = source.path.size(),
                          .rights_bytes = granted.GetSize(),
                          .question_bytes = question.size()};
    Frame bytes(sizeof task + task.path_bytes + task.rights_bytes + task.question_bytes,
                &service_.buffers);
    store(bytes.bytes().data(), task);
    std::byte* end = bytes.bytes().data() + sizeof task;
    for (const auto part :
         {std::as_bytes(std::span{source.path}),
          std::as_bytes(std::span{granted.GetBufferPointer(), task.rights_bytes}), question}) {
        end = std::ranges::copy(part, end).out;
    }
    return bytes;
}

void Readers::advance() noexcept {
    try {
        for (Reader* reader : all_) {
            start_if_possible(*reader);
            reader->write();
        }
    } catch (const std::bad_alloc&) {
        return;  // The next upkeep tries again.
    }
}

// Each holds about one copy of the world, and together they get as much room as the world has.
bool Readers::has_memory_for_another() const {
    const auto holders = running_readers_ + std::ranges::count_if(all_, [](const Reader* reader) {
                             return reader->kind() == ReaderKind::feed && reader->process_ &&
                                    !reader->has_caught_up_;
                         });
    return holders == 0 ||
           (holders + 1) * service_.store.world().memory_bytes() <= service_.store.memory().bytes();
}

void Readers::start_if_possible(Reader& reader) {
    const bool is_feed = reader.kind() == ReaderKind::feed;
    auto& running = is_feed ? running_feeds_ : running_readers_;
    const auto most = is_feed ? service_.limits.past.feeds : service_.limits.past.readers;
    if (reader.is_waiting() && running < most && reader.is_readable() && has_memory_for_another()) {
        reader.start(*launcher_, source_.value().directory, [this, &running] {
            --running;
            advance();
        });
        ++running;
    }
}

void Readers::upkeep() {
    const auto now = service_.now();
    make_room(now);
    for (Reader* reader : all_) {
        if (const auto in_time = reader->check_time(now); !in_time) {
            reader->fail(in_time.error());
        }
    }
    advance();
}

void Readers::make_room(Reader::Time now) {
    const auto wanted = std::ranges::count_if(all_, [](const Reader* reader) {
        return reader->kind() != ReaderKind::feed && reader->is_waiting() && reader->is_readable();
    });
    // One that is in the middle of a reply could not take that up again.
    const auto idle_time = [now](const Reader* reader) {
        return reader->is_drained_ ? reader->idle_time(now) : Reader::Time::duration{};
    };
    for (auto left = wanted; left > 0; --left) {
        Reader* idlest = std::ranges::max(all_, {}, idle_time);
        if (idle_time(idlest) < ReaderLimits::contested_idle_time) {
            return;
        }
        idlest->fail(failure(ErrorCode::timed_out,
                             "this connection to the past was idle, and another client needed its "
                             "place (--max-readers)"));
    }
}

Readers::Counts Readers::counts() const {
    return {running_readers_, running_feeds_,
            static_cast<std::uint64_t>(std::ranges::count_if(all_, &Reader::is_waiting))};
}

}  // namespace ecsd::net
