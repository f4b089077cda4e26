#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <microhttpd.h>

#include "http/guard.hpp"
#include "http/http_server.hpp"
#include "http/places.hpp"
#include "http/stream_pipe.hpp"
#include "http/token_gate.hpp"

namespace ecsd::http {

/// What a server's exchanges share. Workers use only `on_loop` and `stopping`.
struct Venue {
    using Task = std::function<void()>;

    std::span<const Route> routes;
    Guard guard;
    std::function<void(Task)> on_worker;
    /// Has the thread that runs the library do the task, and then run the library.
    std::function<void(Task)> on_loop;
    Places places;
    TokenGate gate;

    std::size_t calls = 0;
    std::size_t streams = 0;
    std::atomic<bool> stopping = false;
};

/// A connection: its one request, and the answer. Only a whole request that has passed the guard
/// gets a worker, so no sender can hold one up. All its functions run on the library's thread.
class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    Exchange(Venue& venue, MHD_Connection* connection);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange();

    /// The library calls this after the headers, for each part of the body, and then with no part
    /// until it has an answer.
    MHD_Result advance(std::string_view method, std::string_view path, std::string_view part);

    /// Makes a stream's sends fail from now on.
    void end_stream();
    /// Hands the connection back to the library, if it was set aside to wait.
    void resume();

private:
    std::optional<Refusal> find_route(std::string_view method, std::string_view path);
    MHD_Result admit();
    MHD_Result refuse(const Refusal& refusal);
    void take(std::string_view part);
    void call_handler();
    MHD_Result send_answer();
    MHD_Response* start_stream();
    ssize_t read_stream(std::span<char> into);

    void suspend();
    void drop_body();
    void hang_up();

    Venue& venue_;
    MHD_Connection* connection_;
    int socket_;
    Place place_;
    bool suspended_ = false;
    bool hung_up_ = false;

    const Route* route_ = nullptr;
    std::string token_;
    std::optional<TokenCheck> check_;
    bool is_admitted_ = false;
    std::string body_;
    std::optional<Response> answer_;
    std::shared_ptr<StreamPipe> pipe_;
};

}  // namespace ecsd::http
