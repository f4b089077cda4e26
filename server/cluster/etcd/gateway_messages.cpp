#include "cluster/etcd/gateway_messages.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cluster::gateway {
namespace {

using nlohmann::json;

/// Those of gRPC.
enum class Status : std::uint8_t {
    invalid_argument = 3,
    not_found = 5,
    permission_denied = 7,
    unauthenticated = 16,
};

std::string to_base64(std::string_view bytes) {
    std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
    text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()),
                                static_cast<int>(bytes.size())));
    return text;
}

std::string lease_text(Etcd::Lease lease) {
    return std::to_string(static_cast<std::int64_t>(lease));
}

// These throw `json::exception` or `std::invalid_argument`.

void require_form(bool is_right) {
    if (!is_right) {
        throw std::invalid_argument("not etcd's");
    }
}

std::string text_in(const json& object, const char* name) {
    return object.contains(name) ? object.at(name).get<std::string>() : "";
}

std::string bytes_in(const json& object, const char* name) {
    const auto text = text_in(object, name);
    std::string bytes(text.size(), '\0');
    const auto size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                      reinterpret_cast<const unsigned char*>(text.data()),
                                      static_cast<int>(text.size())) -
                      std::ranges::count(text, '=');
    require_form(size >= 0);
    bytes.resize(size);
    return bytes;
}

std::int64_t number_in(const json& object, const char* name) {
    std::int64_t number = 0;
    require_form(!object.contains(name) || parse_whole(text_in(object, name), number));
    return number;
}

Error refusal_in(const json& reply) {
    // A method that streams wraps its error.
    const json& error = reply.contains("code") ? reply : reply.at("error");
    const json& status = error.at(error.contains("code") ? "code" : "grpc_code");
    const auto is = [&](Status wanted) { return status == static_cast<int>(wanted); };
    const auto message = text_in(error, "message");
    auto code = ErrorCode::no_connection;
    if (is(Status::not_found) && message.ends_with("lease not found")) {
        code = Etcd::lease_is_gone;
    } else if (is(Status::invalid_argument) || is(Status::permission_denied) ||
               is(Status::unauthenticated)) {
        code = ErrorCode::access_denied;
    }
    return failure(code, "etcd says {}", in_quotes(message));
}

/// `read` must copy no part of the reply whole, which would recurse as deep as it is nested.
template <class Read>
auto read_reply(std::string_view text, Read read) -> decltype(read(json())) {
    const auto foreign = [&] {
        return failure(ErrorCode::no_connection, "its reply is not from etcd 3.4 or later: {}",
                       // That of a login could hold a token.
                       text.find("token") == std::string_view::npos ? in_quotes(text) : "...");
    };
    try {
        const auto whole = json::parse(text);
        const json& reply = whole.contains("result") ? whole.at("result") : whole;
        if (!reply.contains("header")) {
            return refusal_in(reply);
        }
        return read(reply);
    } catch (const json::exception&) {
        return foreign();
    } catch (const std::invalid_argument&) {
        return foreign();
    }
}

}  // namespace

Message transaction(const Etcd::Transaction& transaction) {
    auto end = transaction.prefix;
    ++end.back();
    json range;
    range["request_range"] = {{"key", to_base64(transaction.prefix)},
                              {"range_end", to_base64(end)}};

    json request;
    for (const auto& put : transaction.puts) {
        request["success"].emplace_back()["request_put"] = {{"key", to_base64(put.key)},
                                                            {"value", to_base64(put.value)},
                                                            {"lease", lease_text(put.lease)}};
    }
    request["success"].push_back(range);
    if (!transaction.puts.empty()) {
        request["compare"].emplace_back() = {
            {"key", to_base64(transaction.puts.front().key)},
            {"target", "MOD"},
            {"result", "EQUAL"},
            {"mod_revision", std::to_string(transaction.revision)}};
        request["failure"].push_back(range);
    }
    return {"/v3/kv/txn", request.dump()};
}

Message grant(std::chrono::seconds lifetime) {
    return {"/v3/lease/grant", json{{"TTL", lifetime.count()}}.dump()};
}

Message renewal(Etcd::Lease lease) {
    return {"/v3/lease/keepalive", json{{"ID", lease_text(lease)}}.dump()};
}

Message revocation(Etcd::Lease lease) {
    return {"/v3/lease/revoke", json{{"ID", lease_text(lease)}}.dump()};
}

Message login(const std::string& user, const std::string& password) {
    return {"/v3/auth/authenticate", json{{"name", user}, {"password", password}}.dump()};
}

Result<Etcd::Entries> read_transaction(std::string_view reply) {
    return read_reply(reply, [](const json& answer) -> Result<Etcd::Entries> {
        const json& responses = answer.at("responses");
        const json& range = responses.at(responses.size() - 1).at("response_range");
        Etcd::Entries entries;
        if (range.contains("kvs")) {
            for (const json& pair : range.at("kvs")) {
                auto& entry = entries.emplace_back();
                entry.key = bytes_in(pair, "key");
                entry.value = bytes_in(pair, "value");
                entry.lease = Etcd::Lease{number_in(pair, "lease")};
                entry.revision = number_in(pair, "mod_revision");
                require_form(entry.revision > 0);
            }
        }
        // An answer in part could pass for one with no record.
        require_form(number_in(range, "count") == std::ssize(entries));
        return entries;
    });
}

Result<Etcd::Lease> read_grant(std::string_view reply) {
    return read_reply(reply, [](const json& answer) -> Result<Etcd::Lease> {
        require_form(number_in(answer, "ID") != 0);
        return Etcd::Lease{number_in(answer, "ID")};
    });
}

Result<void> read_renewal(std::string_view reply) {
    return read_reply(reply, [](const json& answer) -> Result<void> {
        require_form(number_in(answer, "ID") != 0);
        if (number_in(answer, "TTL") <= 0) {
            return Error{Etcd::lease_is_gone, "the lease has run out"};
        }
        return {};
    });
}

Result<void> read_revocation(std::string_view reply) {
    return read_reply(reply, [](const json& /*answer*/) { return Result<void>{}; });
}

Result<std::string> read_login(std::string_view reply) {
    auto token = read_reply(reply, [](const json& answer) -> Result<std::string> {
        auto text = text_in(answer, "token");
        // It goes into a header.
        require_form(std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; }));
        return text;
    });
    if (!token &&
        token.error().message.find("authentication is not enabled") != std::string::npos) {
        return std::string();
    }
    return token;
}

}  // namespace ecsd::cluster::gateway
