#pragma once

#include <array>
#include <string_view>
#include <vector>

#include <ecsd/error.hpp>

// A Welcome lists the features that a server has, and a request lists those that it needs.
namespace ecsd {

using Features = std::vector<std::string_view>;

// These depend on how the server was started.
inline constexpr std::string_view journal_feature = "journal";
inline constexpr std::string_view replay_feature = "replay";
inline constexpr std::string_view replication_feature = "replication";
inline constexpr std::string_view cluster_feature = "cluster";

inline constexpr std::string_view field_attributes_feature = "field_attributes";
inline constexpr std::string_view enum_renames_feature = "enum_renames";
inline constexpr std::string_view expect_values_feature = "expect_values";
inline constexpr std::string_view insert_feature = "insert";
inline constexpr std::string_view queries_feature = "queries";
inline constexpr std::string_view relations_feature = "relations";
inline constexpr std::string_view watch_order_feature = "watch_order";
inline constexpr std::string_view rewatch_feature = "rewatch";
inline constexpr std::string_view past_feature = "past";
inline constexpr std::string_view sampled_feature = "sampled";
inline constexpr std::string_view unmark_feature = "unmark";
inline constexpr std::string_view restore_feature = "restore";
inline constexpr std::string_view not_before_feature = "not_before";

/// Something that release 1.0 could not do.
struct AddedFeature {
    std::string_view name;
    /// It completes "this server is too old to".
    std::string_view ability;
};

/// Every server of this release has all of them.
inline constexpr std::array added_features{
    AddedFeature{field_attributes_feature, "keep the attributes of fields"},
    AddedFeature{enum_renames_feature, "rename an enum's values"},
    AddedFeature{expect_values_feature, "check that a value is unchanged"},
    AddedFeature{insert_feature, "insert into a collection"},
    AddedFeature{queries_feature, "take parameters, or to order, aggregate or explain a query"},
    AddedFeature{relations_feature, "find what would be despawned with an entity"},
    AddedFeature{watch_order_feature, "give a watch an order and a limit"},
    AddedFeature{rewatch_feature, "change the parameters of a watch"},
    AddedFeature{past_feature, "read the past over the wire"},
    AddedFeature{sampled_feature, "sample a component"},
    AddedFeature{unmark_feature, "drop a mark"},
    AddedFeature{restore_feature, "restore an entity"},
    AddedFeature{not_before_feature, "run a request no earlier than a position"},
};

/// The refusal of a request that needs a feature which the server lacks. It says what to do.
Error missing_feature(std::string_view name);

}  // namespace ecsd
