#include "cluster/etcd/http_client.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cluster {
namespace {

/// At least 1, since libcurl takes 0 for no limit.
int milliseconds_until(HttpClient::Clock::time_point time) {
    using std::chrono::milliseconds;
    constexpr milliseconds longest = std::chrono::hours(1);
    const auto left = std::chrono::ceil<milliseconds>(time - HttpClient::Clock::now());
    return static_cast<int>(std::clamp(left, milliseconds(1), longest).count());
}

}  // namespace

struct HttpClient::Transfer {
    /// Takes a piece of the reply, or ends a transfer that has brought too much.
    template <bool is_body>
    static std::size_t take(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        transfer.bytes_received += count;
        if (transfer.bytes_received > max_reply_bytes) {
            return 0;
        }
        transfer.reply.append(bytes, is_body ? count : 0);
        return count;
    }

    Request request;
    Done done;
    std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers;
    std::string reply{};
    std::size_t bytes_received = 0;
    std::array<char, CURL_ERROR_SIZE> reason{};
    std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> easy;
};

HttpClient::HttpClient(const Libcurl& curl, TlsFiles tls)
    : curl_(curl), tls_(std::move(tls)), multi_(curl.multi_init(), curl.multi_cleanup) {
    if (!multi_) {
        throw std::bad_alloc();
    }
}

HttpClient::~HttpClient() {
    for (const auto& [easy, transfer] : transfers_) {
        curl_.multi_remove_handle(multi_.get(), easy);
    }
}

void HttpClient::post(Request request, Done done) {
    auto transfer = std::make_unique<Transfer>(Transfer{
        .request = std::move(request),
        .done = std::move(done),
        .headers = {curl_.slist_append(nullptr, "Content-Type: application/json"),
                    curl_.slist_free_all},
        .easy = {curl_.easy_init(), curl_.easy_cleanup},
    });
    // libcurl leaves out a header that has no value.
    const auto authorization = "Authorization: " + transfer->request.authorization;
    if (!transfer->easy || !transfer->headers ||
        curl_.slist_append(transfer->headers.get(), authorization.c_str()) == nullptr) {
        throw std::bad_alloc();
    }
    configure(*transfer);
    CURL* const easy = transfer->easy.get();
    transfers_.emplace(easy, std::move(transfer));
    if (curl_.multi_add_handle(multi_.get(), easy) != CURLM_OK) {
        throw std::bad_alloc();
    }
}

void HttpClient::configure(Transfer& transfer) const {
    const auto set = [&](CURLoption option, auto value) {
        if (curl_.easy_setopt(transfer.easy.get(), option, value) == CURLE_OUT_OF_MEMORY) {
            throw std::bad_alloc();
        }
    };
    set(CURLOPT_URL, transfer.request.url.c_str());
    set(CURLOPT_POSTFIELDS, transfer.request.body.c_str());
    set(CURLOPT_HTTPHEADER, transfer.headers.get());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(milliseconds_until(transfer.request.deadline)));
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    // Or a request that times out in the look-up of its host holds up all others until that ends.
    set(CURLOPT_QUICK_EXIT, 1L);
#endif
    // A request that times out then takes its connection with it, so the next gets a new one.
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_ERRORBUFFER, transfer.reason.data());
    set(CURLOPT_HEADERFUNCTION, &Transfer::take<false>);
    set(CURLOPT_HEADERDATA, &transfer);
    set(CURLOPT_WRITEFUNCTION, &Transfer::take<true>);
    set(CURLOPT_WRITEDATA, &transfer);
    set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
    if (!tls_.authority.empty()) {
        set(CURLOPT_CAINFO, tls_.authority.c_str());
        set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!tls_.certificate.empty()) {
        set(CURLOPT_SSLCERT, tls_.certificate.c_str());
        set(CURLOPT_SSLKEY, tls_.key.c_str());
    }
}

Result<std::string> HttpClient::outcome(Transfer& transfer, CURLcode code) const {
    if (code == CURLE_OK) {
        return std::move(transfer.reply);
    }
    if (transfer.bytes_received > max_reply_bytes) {
        return failure(ErrorCode::no_connection, "its reply is larger than {}",
                       byte_size(max_reply_bytes));
    }
    // libcurl's own words have a time in them, which would make each failure seem a new one.
    if (code == CURLE_OPERATION_TIMEDOUT || code == CURLE_COULDNT_CONNECT) {
        return Error{ErrorCode::no_connection,
                     code == CURLE_COULDNT_CONNECT ? "cannot connect" : no_answer};
    }
    const bool is_plain = transfer.reason.front() == '\0';
    return Error{ErrorCode::no_connection,
                 printable(is_plain ? curl_.easy_strerror(code) : transfer.reason.data())};
}

void HttpClient::run_once(Clock::time_point until) {
    int count = 0;
    curl_.multi_poll(multi_.get(), nullptr, 0, milliseconds_until(until), nullptr);
    curl_.multi_perform(multi_.get(), &count);
    while (const CURLMsg* const message = curl_.multi_info_read(multi_.get(), &count)) {
        const auto transfer = std::move(transfers_.extract(message->easy_handle).mapped());
        auto reply = outcome(*transfer, message->data.result);
        curl_.multi_remove_handle(multi_.get(), transfer->easy.get());
        transfer->done(std::move(reply));
    }
}

void HttpClient::wake() {
    curl_.multi_wakeup(multi_.get());
}

}  // namespace ecsd::cluster
