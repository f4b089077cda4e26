#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "watch/view.hpp"

namespace ecsd::watch {

class Watch;

/// What the watches of one subject share.
struct Topic {
    Subject subject;
    std::weak_ptr<const View> view{};
    std::vector<Watch*> watches{};
    /// Another topic took its names for other entities. A resume cannot say which it is from.
    bool has_namesake = false;
    /// While a round is being put together: where its watches go.
    std::uint64_t place_in_round = 0;
};

/// Has one topic for each subject that is watched.
class Topics {
public:
    /// Null if nobody watches it.
    Topic* find(const Subject& subject) noexcept;

    /// The topic lasts until its last watch leaves.
    Topic& join(Subject subject, Watch& watch);
    void leave(Topic& topic, const Watch& watch) noexcept;

    /// Components have been given new names, which `catalog` has.
    void rename(const std::map<std::string, std::string>& new_names, const Catalog& catalog);

private:
    /// By `Subject::words_hash`.
    std::multimap<std::size_t, Topic> topics_;
};

}  // namespace ecsd::watch
