#include "wire/features.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {

Error missing_feature(std::string_view name) {
    constexpr auto code = ErrorCode::unsupported_feature;
    if (name == journal_feature) {
        return failure(code, "this server writes no journal; that needs `ecsd --data DIR`");
    }
    if (name == replication_feature) {
        return failure(code, "this server is too old to have replicas; upgrade ecsd first");
    }
    if (name == cluster_feature) {
        return failure(code,
                       "this server is in no cluster; that needs `ecsd --etcd URL --cluster NAME`");
    }
    if (name == replay_feature) {
        return failure(
            code,
            "only a replayed world can move in time; start one with `ecsd replay DIR --serve`");
    }
    const auto* const added = std::ranges::find(added_features, name, &AddedFeature::name);
    return added != added_features.end()
               ? failure(code, "this server is too old to {}; upgrade ecsd first", added->ability)
               : failure(code, "this server lacks the feature {}", in_quotes(name));
}

}  // namespace ecsd
