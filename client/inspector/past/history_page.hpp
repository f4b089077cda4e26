#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <ecsd/event.hpp>

#include "json/json_object.hpp"

namespace ecsd::inspector {

/// The newest lines of an entity's history. A line is what one request did, or a sample.
class HistoryPage {
public:
    /// `tail` is that of the search. With `folds_samples`, samples in a row share a line, which has
    /// the newest of each component.
    HistoryPage(std::uint64_t tail, bool folds_samples)
        : tail_(tail), folds_samples_(folds_samples) {}

    /// A change, in the order of history.
    void add(const events::Event& event);

    /// Adds `lines`, from the newest, and `has_older`.
    JsonObject& add_to(JsonObject& json) const;

private:
    struct Line {
        Entity entity;
        std::shared_ptr<const events::Heading> first;
        std::shared_ptr<const events::Heading> last;
        /// Zero for a request.
        std::uint64_t samples = 0;
        std::vector<events::Event> changes{};
        std::uint64_t unlisted = 0;
    };

    Line& line_for(const events::Event& event);
    void drop_oldest();

    std::uint64_t tail_;
    bool folds_samples_;
    std::deque<Line> lines_;
    std::optional<Sequence> latest_;
    std::uint64_t moments_ = 0;
    bool has_dropped_ = false;
};

}  // namespace ecsd::inspector
