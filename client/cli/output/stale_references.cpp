#include "cli/output/stale_references.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "cli/terminal/output.hpp"

namespace ecsd::cli {

FlatHashSet<Entity> find_stale_references(Client& client, const HandleWalk& walk) {
    constexpr std::size_t handles_per_request = 65'536;
    std::vector<Entity> references;
    walk([&](Entity entity) {
        references.push_back(entity);
        return true;
    });
    std::ranges::sort(references);
    references.erase(std::ranges::unique(references).begin(), references.end());

    FlatHashSet<Entity> stale;
    for (std::span rest(references); !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), handles_per_request));
        rest = rest.subspan(some.size());
        const auto rows = client.get_raw(some, {}, IfUnable::skip);
        if (!rows) {
            print_message("warning: stale references are not marked: " + rows.error().message);
            return {};
        }
        for (const Skipped& skipped : rows->skipped) {
            stale.insert(skipped.entity);
        }
    }
    return stale;
}

}  // namespace ecsd::cli
