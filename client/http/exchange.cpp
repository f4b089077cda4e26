#include "http/exchange.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <ratio>
#include <utility>

#include <poll.h>
#include <sys/socket.h>

#include "http/http_limits.hpp"
#include "http/library_message.hpp"
#include "peer/party.hpp"

namespace ecsd::http {
namespace {

constexpr std::size_t stream_block_bytes = std::size_t{16} << 10U;

Response response_to(const Refusal& refusal) {
    return {.body = refusal.reason + '\n', .status = refusal.status};
}

Clock::duration time_to_move(std::size_t bytes) {
    return std::chrono::microseconds(bytes * std::micro::den / min_bytes_per_second);
}

/// The library does not watch a suspended connection, nor close it.
bool has_hung_up(int socket) {
    pollfd watched{.fd = socket, .events = POLLRDHUP, .revents = 0};
    return ::poll(&watched, 1, 0) > 0;
}

Response run_handler(const Route& route, const Request& request) {
    try {
        return route.handler(request);
    } catch (const std::exception& thrown) {
        return response_to({500, thrown.what()});
    }
}

/// Has the library's thread call `function` on the exchange, unless that has ended by then.
template <class Function>
void tell(Venue& venue, const std::weak_ptr<Exchange>& exchange, Function function) {
    venue.on_loop([exchange, function = std::move(function)]() mutable {
        if (const auto alive = exchange.lock()) {
            function(*alive);
        }
    });
}

}  // namespace

Exchange::Exchange(Venue& venue, MHD_Connection* connection)
    : venue_(venue),
      connection_(connection),
      socket_(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd),
      place_{.party = party_of(socket_),
             .deadline = Clock::now() + head_timeout,
             .on_loss = [this] { hang_up(); }} {
    venue_.places.enter(place_);
}

Exchange::~Exchange() {
    end_stream();
    venue_.places.leave(place_);
}

MHD_Result Exchange::advance(std::string_view method, std::string_view path,
                             std::string_view part) {
    if (hung_up_ || (venue_.stopping && !answer_)) {
        return MHD_NO;
    }
    if (route_ == nullptr) {
        if (const auto refusal = find_route(method, path)) {
            return refuse(*refusal);
        }
    }
    if (!is_admitted_) {
        return admit();
    }
    if (!part.empty()) {
        take(part);
        return MHD_YES;
    }
    if (!answer_) {
        call_handler();
    }
    return answer_ ? send_answer() : MHD_YES;
}

std::optional<Refusal> Exchange::find_route(std::string_view method, std::string_view path) {
    const auto route = std::ranges::find_if(venue_.routes, [&](const Route& candidate) {
        // The library leaves the body out of the answer to a HEAD.
        return candidate.path == path &&
               (candidate.method == Method::get ? method == "GET" || method == "HEAD"
                                                : method == "POST");
    });
    const bool exists = route != venue_.routes.end();
    if (auto refusal = venue_.guard.check_user(socket_)) {
        return refusal;
    }
    const auto credentials = credentials_of(connection_);
    if (auto refusal = venue_.guard.check(credentials, !exists || route->is_public)) {
        return refusal;
    }
    if (!exists) {
        return Refusal{404, "there is no such page"};
    }
    route_ = &*route;
    if (!route->is_public && venue_.guard.needs_token) {
        token_ = bearer_token(credentials);
        check_.emplace(venue_.gate, token_, place_.party, [this] { resume(); });
        place_.deadline = Clock::now() + access::max_guess_wait + transfer_timeout;
    }
    return std::nullopt;
}

/// The library reads no body meanwhile. Once it is resumed, it starts the request again.
MHD_Result Exchange::admit() {
    if (check_) {
        if (!check_->go_on()) {
            suspend();
            return MHD_YES;
        }
        const auto refusal = check_->refusal();
        check_.reset();
        if (refusal) {
            return refuse(*refusal);
        }
    }
    const auto has = [&](const char* name) { return !header_of(connection_, name).empty(); };
    if (has("Transfer-Encoding") || has("Content-Encoding") ||
        (route_->method == Method::post && !has("Content-Length"))) {
        return refuse({411, "a body needs a Content-Length, and no encoding"});
    }
    is_admitted_ = true;
    if (!route_->is_public) {
        // Behind a proxy, strangers come from the same address.
        place_.party += ", admitted";
        place_.deadline = Clock::now() + transfer_timeout;
    }
    return MHD_YES;
}

MHD_Result Exchange::refuse(const Refusal& refusal) {
    answer_ = response_to(refusal);
    return send_answer();
}

/// The rest of a body that is refused is read and dropped, since a sender that is cut off does not
/// look for an answer. That earns it no more time.
void Exchange::take(std::string_view part) {
    if (answer_) {
        return;
    }
    place_.bytes += part.size();
    if (place_.bytes > (route_->is_public ? 0 : max_body_bytes)) {
        answer_ = response_to({413, "the body is too large"});
    } else if (!venue_.places.make_room_for(place_)) {
        answer_ = response_to({503, "too many large requests are under way; try again"});
    } else {
        body_ += part;
        *place_.deadline += time_to_move(part.size());
        return;
    }
    drop_body();
}

void Exchange::call_handler() {
    if (route_->is_public) {
        answer_ = run_handler(*route_, {parameters_of(connection_)});
        return;
    }
    if (venue_.calls == max_calls) {
        answer_ = response_to({503, "too many requests are under way; try again"});
        return;
    }
    ++venue_.calls;
    place_.deadline.reset();
    suspend();
    venue_.on_worker([&venue = venue_, self = weak_from_this(), route = route_, socket = socket_,
                      parameters = parameters_of(connection_), body = std::move(body_),
                      token = token_] {
        const auto is_abandoned = [&] { return venue.stopping || has_hung_up(socket); };
        tell(venue, self,
             [answer = run_handler(*route, {parameters, body, token, is_abandoned})](
                 Exchange& exchange) mutable {
                 // The library never ends a suspended connection, so this is always reached.
                 --exchange.venue_.calls;
                 if (answer.status == 401) {
                     exchange.venue_.gate.forget(exchange.token_);
                 }
                 exchange.answer_ = std::move(answer);
                 exchange.resume();
             });
    });
}

MHD_Result Exchange::send_answer() {
    drop_body();
    if (answer_->stream && venue_.streams == max_streams) {
        answer_ = response_to({503, "too many streams are open; close another tab"});
    }
    if (answer_->stream) {
        return queue_answer(connection_, *answer_, start_stream());
    }
    std::string& body = answer_->body;
    place_.bytes = body.size();
    place_.deadline = Clock::now() + transfer_timeout + time_to_move(body.size());
    // The work is done, so the answer goes out even if there is no room to be made.
    venue_.places.make_room_for(place_);
    return queue_answer(
        connection_, *answer_,
        MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_PERSISTENT));
}

MHD_Response* Exchange::start_stream() {
    ++venue_.streams;
    pipe_ = std::make_shared<StreamPipe>();
    venue_.on_worker(
        [&venue = venue_, self = weak_from_this(), pipe = pipe_, stream = answer_->stream] {
            stream([&](std::string_view part) {
                const bool is_read = pipe->write(part);
                tell(venue, self, std::mem_fn(&Exchange::resume));
                return is_read;
            });
            venue.on_loop([&venue] { --venue.streams; });
            tell(venue, self, [](Exchange& exchange) {
                exchange.place_.deadline = Clock::now() + transfer_timeout;
                exchange.end_stream();
                exchange.resume();
            });
        });
    const auto read = [](void* self, std::uint64_t, char* into, std::size_t size) noexcept {
        return static_cast<Exchange*>(self)->read_stream({into, size});
    };
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, stream_block_bytes, read, this,
                                             nullptr);
}

ssize_t Exchange::read_stream(std::span<char> into) {
    const auto count = pipe_->read(into);
    if (!count || (*count == 0 && venue_.stopping)) {
        return MHD_CONTENT_READER_END_OF_STREAM;
    }
    if (*count == 0) {
        suspend();
    }
    return static_cast<ssize_t>(*count);
}

void Exchange::end_stream() {
    if (pipe_) {
        pipe_->close();
    }
}

void Exchange::suspend() {
    suspended_ = true;
    MHD_suspend_connection(connection_);
}

void Exchange::resume() {
    if (std::exchange(suspended_, false)) {
        MHD_resume_connection(connection_);
    }
}

void Exchange::drop_body() {
    std::string().swap(body_);
    place_.bytes = 0;
}

/// The library has no call to close a connection, but does so when it sees this.
void Exchange::hang_up() {
    hung_up_ = true;
    drop_body();
    ::shutdown(socket_, SHUT_RDWR);
    if (check_) {
        check_.reset();
        tell(venue_, weak_from_this(), std::mem_fn(&Exchange::resume));
    }
}

}  // namespace ecsd::http
