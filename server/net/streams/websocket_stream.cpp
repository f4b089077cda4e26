#include "net/streams/websocket_stream.hpp"

#include <cstddef>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <asio/post.hpp>

#include "base/protocol_limits.hpp"
#include "net/websocket/framing.hpp"
#include "net/websocket/upgrade.hpp"

namespace ecsd::net {
namespace {

/// Input is unmasked byte by byte, and more at once would keep other clients waiting.
constexpr std::size_t max_unmasked_bytes = 256 * kibibyte;

class WebSocketStream final : public Stream, private StreamUser {
public:
    WebSocketStream(std::unique_ptr<Stream> inner, const Origins& allowed)
        : inner_(std::move(inner)), upgrade_(std::in_place, allowed) {}

    Socket& socket() noexcept override { return inner_->socket(); }

    void open(const User& user) override {
        user_ = user;
        inner_->open(as_user());
        if (inner_->is_open()) {
            read_request();
        }
    }

    bool is_open() const noexcept override { return !upgrade_; }

    void admit() noexcept override { framing_->admit(); }

    void read_some(asio::mutable_buffer buffer, User /*user*/) override {
        space_ = asio::buffer(buffer, max_unmasked_bytes);
        read_frames();
    }

    void write_some(const WriteBuffers& buffers, User user) override {
        if (framing_) {
            offered_ = buffers;
            write_frames();
        } else if (was_refused_in_http_) {
            soon([size = asio::buffer_size(buffers), user] { user->sent({}, size); });
        } else {
            inner_->write_some(buffers, std::move(user));
        }
    }

    bool can_write_at_once() const noexcept override {
        return framing_ && !is_writing_ && inner_->can_write_at_once();
    }

    std::size_t write_at_once(const WriteBuffers& buffers) override {
        const auto count = framing_->wrote(inner_->write_at_once(wrap(buffers)));
        write_frames();
        return count;
    }

    bool finish(const User& user) override {
        if (!framing_) {
            return inner_->finish(user);
        }
        is_finishing_ = true;
        framing_->close();
        write_frames();
        return true;
    }

private:
    /// For the inner stream. It keeps this stream's own user alive, and so both streams.
    User as_user() { return {user_.lock(), this}; }

    /// If memory runs out, that ends this connection alone.
    template <class Step>
    void guarded(const Step& step) {
        try {
            step();
        } catch (const std::bad_alloc&) {
            user_.lock()->sent(asio::error::no_memory, 0);
        }
    }

    template <class Step>
    void soon(Step step) {
        asio::post(socket().get_executor(),
                   [this, alive = user_.lock(), step = std::move(step)] { guarded(step); });
    }

    void opened(const Result<void>& outcome) override {
        if (!inner_->is_open()) {
            user_.lock()->opened(outcome);
            return;
        }
        if (!outcome) {
            upgrade_->note_missing_tls();
        }
        guarded([this] { read_request(); });
    }

    void received(asio::error_code error, std::size_t count) override {
        if (error || is_finishing_) {
            user_.lock()->received(error, 0);
        } else {
            guarded([&] { is_open() ? take_frames(count) : take_request(count); });
        }
    }

    void input_stopped(const Result<void>& outcome) override {
        user_.lock()->input_stopped(outcome);
    }

    void sent(asio::error_code error, std::size_t count) override {
        is_writing_ = false;
        if (error) {
            user_.lock()->sent(error, 0);
        } else {
            guarded([&] { is_open() ? wrote_frames(count) : respond(count); });
        }
    }

    void finished() override { user_.lock()->finished(); }

    void read_request() {
        const auto space = upgrade_->space();
        inner_->read_some(asio::buffer(space.data(), space.size()), as_user());
    }

    void take_request(std::size_t count) {
        if (auto answer = upgrade_->received(count)) {
            answer_ = std::move(*answer);
            was_refused_in_http_ = !answer_.outcome && !answer_.response.empty();
            respond(0);
        } else {
            read_request();
        }
    }

    void respond(std::size_t written_bytes) {
        if (!answer_.response.erase(0, written_bytes).empty()) {
            inner_->write_some({asio::buffer(answer_.response)}, as_user());
            return;
        }
        if (answer_.outcome) {
            framing_.emplace();
        }
        upgrade_.reset();
        user_.lock()->opened(answer_.outcome);
    }

    void read_frames() {
        if (!framing_->wants_input()) {
            soon([this] { input_stopped(framing_->input_end()); });
        } else if (auto& early = answer_.early_input; !early.empty()) {
            const auto count = asio::buffer_copy(space_, asio::buffer(early));
            early.erase(0, count);
            soon([this, count] { received({}, count); });
        } else {
            inner_->read_some(space_, as_user());
        }
    }

    // The user hears only of payload, so pings do not keep a stalled frame from timing out.
    void take_frames(std::size_t count) {
        const auto size = framing_->unwrap({static_cast<std::byte*>(space_.data()), count});
        write_frames();
        if (size > 0) {
            user_.lock()->received({}, size);
        } else {
            read_frames();
        }
    }

    WriteBuffers wrap(const WriteBuffers& payload) {
        auto [head, left] = framing_->wrap(asio::buffer_size(payload));
        WriteBuffers buffers;
        if (!head.empty()) {
            buffers.emplace_back(head.data(), head.size());
        }
        for (const auto* piece = payload.data(); left > 0; ++piece) {
            left -= buffers.emplace_back(asio::buffer(*piece, left)).size();
        }
        return buffers;
    }

    void write_frames() {
        if (is_writing_) {
            return;
        }
        if (const auto buffers = wrap(offered_); !buffers.empty()) {
            is_writing_ = true;
            inner_->write_some(buffers, as_user());
        }
    }

    void wrote_frames(std::size_t count) {
        if (const auto size = framing_->wrote(count); size > 0) {
            offered_.clear();
            user_.lock()->sent({}, size);
        }
        if (!framing_->has_closed()) {
            write_frames();
        } else if (!inner_->finish(as_user())) {
            finished();
        }
    }

    std::unique_ptr<Stream> inner_;
    std::weak_ptr<StreamUser> user_;

    /// Empty once its answer has been sent.
    std::optional<Upgrade> upgrade_;
    Upgrade::Answer answer_;
    /// The response has said why, so the session's own refusal is dropped.
    bool was_refused_in_http_ = false;

    /// Empty unless the upgrade succeeded.
    std::optional<Framing> framing_;
    /// Of the user's pending read, and its pending write.
    asio::mutable_buffer space_;
    WriteBuffers offered_;
    /// The inner stream is, perhaps with only a Pong.
    bool is_writing_ = false;
    bool is_finishing_ = false;
};

}  // namespace

std::unique_ptr<Stream> make_websocket_stream(std::unique_ptr<Stream> inner,
                                              const Origins& allowed) {
    return std::make_unique<WebSocketStream>(std::move(inner), allowed);
}

}  // namespace ecsd::net
