#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "cluster/etcd/etcd_settings.hpp"
#include "cluster/etcd/libcurl.hpp"

namespace ecsd::cluster {

inline constexpr const char* no_answer = "no answer in time";

/// Posts JSON, with any number of requests under way, and keeps connections open between them. It
/// uses no proxy and follows no redirect. All but `wake` is for one thread.
class HttpClient {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t max_reply_bytes = 256 * kibibyte;

    struct Request {
        std::string url;
        std::string body;
        /// One line, or empty for no such header.
        std::string authorization;
        Clock::time_point deadline;
    };
    /// It gets the reply's body, whatever the status.
    using Done = std::function<void(Result<std::string>)>;

    HttpClient(const Libcurl& curl, TlsFiles tls);
    HttpClient(const HttpClient&) = delete;
    HttpClient& operator=(const HttpClient&) = delete;
    ~HttpClient();

    void post(Request request, Done done);

    /// Waits for the network, for `wake` or for that time, and then calls each `done` that is due.
    void run_once(Clock::time_point until);
    void wake();

private:
    struct Transfer;

    void configure(Transfer& transfer) const;
    Result<std::string> outcome(Transfer& transfer, CURLcode code) const;

    Libcurl curl_;
    TlsFiles tls_;
    std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi_;
    std::map<CURL*, std::unique_ptr<Transfer>> transfers_;
};

}  // namespace ecsd::cluster
