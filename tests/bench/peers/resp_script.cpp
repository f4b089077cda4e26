#include "bench/peers/resp_script.hpp"

#include <charconv>
#include <cstring>
#include <initializer_list>
#include <numbers>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace bench::resp {
namespace {

void append_header(std::string& out, char type, std::size_t count) {
    out.append(1, type).append(std::to_string(count)).append("\r\n");
}

void append_text(std::string& out, std::string_view text) {
    append_header(out, '$', text.size());
    out.append(text).append("\r\n");
}

template <class T>
void append_bytes(std::string& out, const T& value) {
    append_text(out, {reinterpret_cast<const char*>(&value), sizeof value});
}

/// Starts a command on one key, which `arguments` more will follow.
void append_command(std::string& out, std::string_view name, std::uint32_t key,
                    std::size_t arguments) {
    append_header(out, '*', 2 + arguments);
    append_text(out, name);
    append_bytes(out, key);
}

template <class Append>
Script script_for_each(std::size_t entities, std::size_t per_request, const Append& append) {
    return Script::of(consecutive(0, entities), per_request, [&](Script& script, Indexes some) {
        for (const auto index : some) {
            append(script, index);
        }
    });
}

constexpr std::size_t accounts_per_request = 1000;

/// To take first, and give back after an overdraft, saves a call of GET.
constexpr const char* transfer_script = R"(
if redis.call('DECRBY', KEYS[1], ARGV[1]) < 0 then
    redis.call('INCRBY', KEYS[1], ARGV[1])
    return 0
end
redis.call('INCRBY', KEYS[2], ARGV[1])
return 1)";

constexpr std::uint32_t sorted_set = 0;
/// A member in a reply: `$4`, its bytes, and two ends of lines.
constexpr std::size_t member_bytes = 10;

void append_words(std::string& out, std::string_view name,
                  std::initializer_list<std::string_view> words) {
    append_command(out, name, sorted_set, words.size());
    for (const auto word : words) {
        append_text(out, word);
    }
}

Script zadds(const Scores& model, Indexes indexes, std::size_t per_request, bool are_new) {
    return Script::of(indexes, per_request, [&](Script& script, Indexes some) {
        append_command(script.requests, "ZADD", sorted_set, 2 * some.size());
        for (const auto index : some) {
            append_text(script.requests, std::to_string(model[index]));
            append_bytes(script.requests, index);
        }
        append_header(script.replies, ':', are_new ? some.size() : 0);
    });
}

std::string degrees(float metres) {
    // The one that Redis and Valkey use.
    constexpr double earth_radius = 6'372'797.560856;
    return fmt::format("{:.8f}", metres / earth_radius * 180 / std::numbers::pi);
}

}  // namespace

Script gets(const Model& model, Indexes indexes, std::size_t per_request) {
    return Script::of(indexes, per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + some.size());
        append_text(script.requests, per_request == 1 ? "GET" : "MGET");
        if (per_request != 1) {
            append_header(script.replies, '*', some.size());
        }
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_bytes(script.replies, model[index]);
        }
    });
}

Script sets(const Model& model, Indexes indexes, std::size_t per_request) {
    return Script::of(indexes, per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + 2 * some.size());
        append_text(script.requests, per_request == 1 ? "SET" : "MSET");
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_bytes(script.requests, model[index]);
        }
        script.replies += "+OK\r\n";
    });
}

Script replicated_sets(const Model& model, Indexes indexes, std::size_t per_batch,
                       std::size_t batches) {
    return Script::of(indexes, per_batch * batches, [&](Script& script, Indexes some) {
        const auto writes = sets(model, some, per_batch);
        script.requests += writes.requests + "WAITAOF 1 1 0\r\n";
        script.replies += writes.replies + "*2\r\n:1\r\n:1\r\n";
    });
}

Script pushes(TrailModel& model, std::size_t per_request) {
    const auto reply = ":" + std::to_string(model.points_each() + 1) + "\r\n+OK\r\n";
    const auto oldest_kept = "-" + std::to_string(TrailModel::length);
    const auto points = model.push();
    return script_for_each(model.size(), per_request, [&](Script& script, std::uint32_t index) {
        append_command(script.requests, "RPUSH", index, 1);
        append_bytes(script.requests, points[index]);
        append_command(script.requests, "LTRIM", index, 2);
        append_text(script.requests, oldest_kept);
        append_text(script.requests, "-1");
        script.replies += reply;
    });
}

Script ranges(const TrailModel& model, std::size_t per_request) {
    return script_for_each(model.size(), per_request, [&](Script& script, std::uint32_t index) {
        append_command(script.requests, "LRANGE", index, 2);
        append_text(script.requests, "0");
        append_text(script.requests, "-1");
        append_header(script.replies, '*', model.points_each());
        for (const auto& point : model[index]) {
            append_bytes(script.replies, point);
        }
    });
}

Script new_accounts(const Accounts& model) {
    const auto all = consecutive(0, model.balances().size());
    return Script::of(all, accounts_per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + 2 * some.size());
        append_text(script.requests, "MSET");
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_text(script.requests, std::to_string(model.balances()[index]));
        }
        script.replies += "+OK\r\n";
    });
}

Script balances(const Accounts& model) {
    const auto all = consecutive(0, model.balances().size());
    return Script::of(all, accounts_per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + some.size());
        append_text(script.requests, "MGET");
        append_header(script.replies, '*', some.size());
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_text(script.replies, std::to_string(model.balances()[index]));
        }
    });
}

std::string load_transfer_script(const RawSocket& socket) {
    std::string request = "*3\r\n";
    for (const std::string_view word :
         std::initializer_list<const char*>{"SCRIPT", "LOAD", transfer_script}) {
        append_text(request, word);
    }
    socket.send(request);
    constexpr std::string_view header = "$40\r\n";
    constexpr std::size_t digest_bytes = 40;
    std::string reply(header.size() + digest_bytes, '\0');
    for (std::size_t received = 0; received < reply.size();) {
        received += socket.receive(std::span{reply}.subspan(received));
    }
    if (!reply.starts_with(header)) {
        throw std::runtime_error("SCRIPT LOAD failed: " + reply);
    }
    return reply.substr(header.size());
}

Script transfers(std::string_view digest, std::span<const Transfer> all, std::size_t per_request,
                 bool are_paid) {
    return script_for_each(all.size(), per_request, [&](Script& script, std::uint32_t index) {
        append_header(script.requests, '*', 6);
        append_text(script.requests, "EVALSHA");
        append_text(script.requests, digest);
        append_text(script.requests, "2");
        append_bytes(script.requests, all[index].payer);
        append_bytes(script.requests, all[index].payee);
        append_text(script.requests, std::to_string(all[index].amount));
        append_header(script.replies, ':', are_paid ? 1 : 0);
    });
}

Script new_scores(const Scores& model, std::size_t per_request) {
    return zadds(model, consecutive(0, model.size()), per_request, true);
}

Script changed_scores(const Scores& model, Indexes indexes, std::size_t per_request) {
    return zadds(model, indexes, per_request, false);
}

Script tops(Scores& model, std::size_t length, std::size_t requests) {
    const auto best = model.top(length);
    return script_for_each(requests, 1, [&](Script& script, std::uint32_t /*request*/) {
        append_words(script.requests, "ZRANGE",
                     {"0", std::to_string(length - 1), "REV", "WITHSCORES"});
        append_header(script.replies, '*', 2 * best.size());
        for (const auto score : best) {
            append_bytes(script.replies, model.index_of(score));
            append_text(script.replies, std::to_string(score));
        }
    });
}

Script ranks(Scores& model, Indexes indexes) {
    return Script::of(indexes, 1, [&](Script& script, Indexes one) {
        append_command(script.requests, "ZREVRANK", sorted_set, 1);
        append_bytes(script.requests, one.front());
        append_header(script.replies, ':', model.rank_of(one.front()));
    });
}

Script new_places(std::span<const Position> places, std::size_t per_request) {
    const auto all = consecutive(0, places.size());
    return Script::of(all, per_request, [&](Script& script, Indexes some) {
        append_command(script.requests, "GEOADD", sorted_set, 3 * some.size());
        for (const auto index : some) {
            append_text(script.requests, degrees(places[index].x));
            append_text(script.requests, degrees(places[index].z));
            append_bytes(script.requests, index);
        }
        append_header(script.replies, ':', some.size());
    });
}

std::string search(const Position& centre, float radius) {
    std::string request;
    append_words(request, "GEOSEARCH",
                 {"FROMLONLAT", degrees(centre.x), degrees(centre.z), "BYRADIUS",
                  fmt::format("{}", radius), "m"});
    return request;
}

bool has_all_members(std::string_view reply) {
    const auto header_end = reply.find('\n');
    if (header_end == std::string_view::npos) {
        return false;
    }
    if (reply.front() != '*') {
        throw std::runtime_error(fmt::format("GEOSEARCH failed: {}", reply));
    }
    std::size_t count = 0;
    std::from_chars(&reply[1], &reply[header_end], count);
    return reply.size() > header_end + count * member_bytes;
}

std::vector<std::uint32_t> members(std::string_view reply) {
    reply.remove_prefix(reply.find('\n') + 1);
    std::vector<std::uint32_t> found(reply.size() / member_bytes);
    for (std::size_t i = 0; i < found.size(); ++i) {
        std::memcpy(&found[i], &reply[i * member_bytes + std::strlen("$4\r\n")], sizeof found[i]);
    }
    return found;
}

}  // namespace bench::resp
