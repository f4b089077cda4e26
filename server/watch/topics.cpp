#include "watch/topics.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::watch {

Topic* Topics::find(const Subject& subject) noexcept {
    const auto [first, last] = topics_.equal_range(subject.words_hash());
    const auto found = std::find_if(
        first, last, [&](const auto& entry) { return entry.second.subject == subject; });
    return found != last ? &found->second : nullptr;
}

Topic& Topics::join(Subject subject, Watch& watch) {
    if (Topic* known = find(subject)) {
        known->watches.push_back(&watch);
        return *known;
    }
    const auto hash = subject.words_hash();
    Topic& topic = topics_.emplace(hash, Topic{std::move(subject), {}, {&watch}})->second;
    for (auto [other, last] = topics_.equal_range(hash); other != last; ++other) {
        if (other->second.subject.is_namesake_of(topic.subject)) {
            topic.has_namesake = other->second.has_namesake = true;
        }
    }
    return topic;
}

void Topics::leave(Topic& topic, const Watch& watch) noexcept {
    std::erase(topic.watches, &watch);
    if (topic.watches.empty()) {
        const auto [first, last] = topics_.equal_range(topic.subject.words_hash());
        topics_.erase(
            std::find_if(first, last, [&](const auto& entry) { return &entry.second == &topic; }));
    }
}

void Topics::rename(const std::map<std::string, std::string>& new_names, const Catalog& catalog) {
    for (auto& [hash, topic] : topics_) {
        topic.subject.rename(new_names, catalog);
    }
}

}  // namespace ecsd::watch
