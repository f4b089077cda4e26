#pragma once

#include <ecsd/column.hpp>
#include <ecsd/target.hpp>

namespace ecsd::detail {

struct Access {
    static const KeySource& source(const ComponentKey& key) { return key.source_; }
    static const std::optional<Usage>& usage(const ComponentKey& key) { return key.usage_; }
    static const NumberList& list(const Numbers& numbers) { return numbers.list_; }
    static const NumberList& list(const Ttls& ttls) { return ttls.list_; }
    static const ColumnData& data(const Column& column) { return column.data_; }
    static const std::vector<Column>& list(const Columns& columns) { return columns.columns_; }
    static const auto& entities(const Target& target) { return target.entities_; }

    /// For a target that was given as handles, in any of the three ways.
    static std::span<const Entity> handles(const Target& target) {
        if (const auto* one = std::get_if<Entity>(&target.entities_)) {
            return {one, 1};
        }
        if (const auto* listed = std::get_if<std::vector<Entity>>(&target.entities_)) {
            return *listed;
        }
        return std::get<std::span<const Entity>>(target.entities_);
    }
};

}  // namespace ecsd::detail
