#include "net/readers/reader.hpp"

#include <new>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "net/service.hpp"

namespace ecsd::net {

Reader::Reader(Service& service, ReaderKind kind, commands::Ticket needed,
               std::function<void()> wake)
    : service_(service),
      kind_(kind),
      wake_(std::move(wake)),
      known_(needed),
      began_(service.now()),
      last_frame_(began_) {}

Reader::~Reader() {
    service_.readers.forget(*this);
}

void Reader::send(Frame frame) {
    unsent_bytes_ += unsent_.emplace_back(std::move(frame)).capacity();
    owes_answer_ = true;
    last_frame_ = service_.now();
    write();
}

bool Reader::is_full() const noexcept {
    return unsent_bytes_ >= ReaderLimits::unsent_bytes;
}

bool Reader::is_readable() const {
    return service_.store.durability().readable() >= known_;
}

void Reader::start(Launcher& launcher, int directory, std::function<void()> on_gone) {
    const auto on_progress = [this] {
        write();
        wake_();
    };
    process_ = launcher.launch(directory, {on_progress, std::move(on_gone)});
    began_ = last_frame_ = service_.now();
}

void Reader::write() {
    if (!process_ || !process_->can_write()) {
        return;
    }
    if (!unsent_.empty()) {
        Frame frame = std::move(unsent_.front());
        unsent_.pop_front();
        unsent_bytes_ -= frame.capacity();
        process_->write(std::move(frame));
    } else if (const auto readable = service_.store.durability().readable();
               wants_news_ && readable > known_) {
        Frame news(sizeof readable, &service_.buffers);
        store(news.bytes().data(), readable);
        process_->write(std::move(news));
        known_ = readable;
        wants_news_ = false;
    }
}

Result<std::optional<Frame>> Reader::next(std::size_t max_bytes) {
    if (failure_) {
        return *failure_;
    }
    if (!process_) {
        return std::optional<Frame>{};
    }
    auto frame = read(max_bytes);
    while (frame && *frame && (*frame)->size() == size_prefix_bytes) {
        wants_news_ = has_caught_up_ = true;
        write();
        frame = read(max_bytes);
    }
    is_drained_ = !frame || !*frame;
    if (!is_drained_) {
        owes_answer_ = false;
        last_frame_ = service_.now();
    }
    return frame;
}

Result<std::optional<Frame>> Reader::read(std::size_t max_bytes) {
    try {
        const auto ceiling = service_.store.memory().enforce(memory::Use::input);
        return process_->next(max_bytes);
    } catch (const std::bad_alloc& failed) {
        return service_.store.memory().refusal(failed);
    }
}

Reader::Time::duration Reader::idle_time(Time now) const {
    const bool is_idle = kind_ == ReaderKind::moment && process_ && !owes_answer_;
    return is_idle ? now - last_frame_ : Time::duration{};
}

Result<void> Reader::check_time(Time now) const {
    const auto& limits = service_.limits.past;
    if (failure_ || is_done()) {
        return {};
    }
    if (is_waiting()) {
        if (now - began_ < ReaderLimits::waiting_time) {
            return {};
        }
        if (!is_readable()) {
            return failure(ErrorCode::timed_out,
                           "the newest changes did not reach the disk within {} seconds, so the "
                           "past cannot be read",
                           ReaderLimits::waiting_time.count());
        }
        return failure(ErrorCode::limit_exceeded,
                       "the readers of the past stayed busy for {} seconds (--max-readers, and as "
                       "many as fit in --max-memory); try again",
                       ReaderLimits::waiting_time.count());
    }
    if (kind_ == ReaderKind::feed) {
        if (!is_drained_ && now - last_frame_ >= limits.time) {
            return failure(ErrorCode::timed_out,
                           "the client took nothing from its feed for {} (--max-reader-time)",
                           duration_text(limits.time));
        }
        return {};
    }
    const bool is_moment = kind_ == ReaderKind::moment;
    if (is_moment ? owes_answer_ && now - last_frame_ >= limits.time
                  : now - began_ >= limits.time) {
        return failure(ErrorCode::limit_exceeded,
                       "reading the past took longer than {} (--max-reader-time)",
                       duration_text(limits.time));
    }
    if (idle_time(now) >= ReaderLimits::idle_time) {
        return failure(ErrorCode::timed_out, "this connection to the past was idle for {} seconds",
                       ReaderLimits::idle_time.count());
    }
    if (is_moment && now - began_ >= ReaderLimits::lifetime) {
        return failure(ErrorCode::timed_out,
                       "a connection to the past lasts for at most {} seconds",
                       ReaderLimits::lifetime.count());
    }
    return {};
}

void Reader::fail(Error error) {
    failure_ = std::move(error);
    process_.reset();
    wake_();
}

}  // namespace ecsd::net
