#pragma once

#include <cstddef>

#include "bench/harness/script.hpp"
#include "bench/workloads/workload.hpp"

/// Scripts for Redis and Valkey. A key is the entity's number in four bytes, and a value is its
/// `Body`, or a list of `Position`s.
namespace bench::resp {

/// GET for one entity a request, else MGET.
Script gets(const Model& model, Indexes indexes, std::size_t per_request);
/// SET for one entity a request, else MSET.
Script sets(const Model& model, Indexes indexes, std::size_t per_request);

// In these two, a request is the commands for `per_request` entities.

/// Pushes onto the model, with RPUSH and LTRIM for each of its trails.
Script pushes(TrailModel& model, std::size_t per_request);
/// LRANGE for each trail.
Script ranges(const TrailModel& model, std::size_t per_request);

}  // namespace bench::resp
