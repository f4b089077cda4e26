#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

/// Redis requests encoded beforehand, with the exact replies that they should get. A key is the
/// entity's number in four bytes, and a value is its `Body`, or a list of `Position`s.
///
/// As the replies' lengths are known, the timed part parses nothing: no real client is cheaper.
struct RespScript {
    /// GET for one entity a request, else MGET.
    static RespScript gets(const Model& model, Indexes indexes, std::size_t per_request);
    /// SET for one entity a request, else MSET.
    static RespScript sets(const Model& model, Indexes indexes, std::size_t per_request);

    // In these two, a request is the commands for `per_request` entities.

    /// Pushes onto the model, with RPUSH and LTRIM for each of its trails.
    static RespScript pushes(TrailModel& model, std::size_t per_request);
    /// LRANGE for each trail.
    static RespScript ranges(const TrailModel& model, std::size_t per_request);

    struct End {
        std::size_t request_bytes;
        std::size_t reply_bytes;
    };

    std::string requests;
    std::string replies;
    /// Where each request and its reply end.
    std::vector<End> ends;
};

}  // namespace bench
