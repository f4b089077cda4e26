#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/raw_socket.hpp"
#include "bench/harness/script.hpp"
#include "bench/workloads/accounts.hpp"
#include "bench/workloads/scores.hpp"
#include "bench/workloads/workload.hpp"

/// Scripts for Redis and Valkey. A key is the entity's number in four bytes, and a value is its
/// `Body`, or a list of `Position`s.
namespace bench::resp {

/// GET for one entity a request, else MGET.
Script gets(const Model& model, Indexes indexes, std::size_t per_request);
/// SET for one entity a request, else MSET.
Script sets(const Model& model, Indexes indexes, std::size_t per_request);
/// A request is `batches` of those, and then a WAITAOF for the disks of the server and one replica.
Script replicated_sets(const Model& model, Indexes indexes, std::size_t per_batch,
                       std::size_t batches);

// In these two, a request is the commands for `per_request` entities.

/// Pushes onto the model, with RPUSH and LTRIM for each of its trails.
Script pushes(TrailModel& model, std::size_t per_request);
/// LRANGE for each trail.
Script ranges(const TrailModel& model, std::size_t per_request);

// In these, a value is an account's balance, which the server keeps as an integer.

/// MSET, of the whole model.
Script new_accounts(const Accounts& model);
/// MGET, of the whole model.
Script balances(const Accounts& model);
/// Gives the digest of a Lua script that makes one transfer.
std::string load_transfer_script(const RawSocket& socket);
/// EVALSHA for each. A request is `per_request` of them.
Script transfers(std::string_view digest, std::span<const Transfer> all, std::size_t per_request,
                 bool are_paid);

// The rest use one sorted set, whose members are entities' numbers.

/// ZADD, of the whole model.
Script new_scores(const Scores& model, std::size_t per_request);
/// ZADD, of members that are there.
Script changed_scores(const Scores& model, Indexes indexes, std::size_t per_request);
/// ZRANGE from the highest score, with the scores.
Script tops(Scores& model, std::size_t length, std::size_t requests);
/// ZREVRANK for each.
Script ranks(Scores& model, Indexes indexes);

/// GEOADD. Metres along x and z become degrees, by the equator.
Script new_places(std::span<const Position> places, std::size_t per_request);
/// A request of GEOSEARCH, whose reply cannot be known beforehand.
std::string search(const Position& centre, float radius);
/// Whether this is the whole of its reply. Throws if it is an error.
bool has_all_members(std::string_view reply);
std::vector<std::uint32_t> members(std::string_view reply);

}  // namespace bench::resp
