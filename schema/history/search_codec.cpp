#include "history/search_codec.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "history/wire_parts.hpp"
#include "types/parameters.hpp"
#include "wire/wire_lists.hpp"
#include "wire/wire_view.hpp"

namespace ecsd {
namespace {

constexpr std::array<std::string_view, 4> search_names{"history", "journal", "diff", "find"};

Result<void> check_members(const Search& search) {
    struct Member {
        std::string_view flag;
        bool is_given;
        bool is_taken;
    };
    using enum Search::Kind;
    const auto kind = search.kind;
    for (const auto& [flag, is_given, is_taken] : {
             Member{"entity", search.entity.has_value(), kind != diff},
             Member{"component", search.component.has_value(), kind == history || kind == journal},
             Member{"--client", search.client.has_value(), kind == journal},
             Member{"--token-name", search.token_name.has_value(), kind == journal},
             Member{"--with", !search.with.empty(), kind == find},
             Member{"--without", !search.without.empty(), kind == find},
             Member{"--where", search.where.has_value(), kind == find},
             Member{"--param", !search.params.empty(), kind == find},
             Member{"--every", search.every.count() != 0, kind == history},
             Member{"--limit", search.limit != 0, kind == history},
             Member{"--tail", search.tail != 0, kind == history},
             Member{"--follow", search.follow, kind == journal},
         }) {
        if (is_given && !is_taken) {
            return failure(ErrorCode::invalid_argument, "{} takes no {}",
                           search_names[static_cast<std::size_t>(kind)], flag);
        }
    }
    return {};
}

/// Empty if it makes sense.
std::string objection_to(const Search& search) {
    using enum Search::Kind;
    if (search.kind == history && !search.entity) {
        return "history needs an entity";
    }
    if (search.kind == diff && (!search.since || !search.until)) {
        return "diff needs two moments";
    }
    if (search.kind == find && search.with.empty() && search.without.empty() && !search.where &&
        !search.entity) {
        return "say what to find: an entity, --with, --without or --where";
    }
    if (search.every.count() < 0 || search.every.count() > max_ttl_us) {
        return "--every is out of range (1us to 1000 years)";
    }
    if (int{search.every.count() != 0} + int{search.limit != 0} + int{search.tail != 0} > 1) {
        return "give only one of --every, --limit and --tail";
    }
    if (search.tail > max_history_tail) {
        return fmt::format("--tail may be at most {}", max_history_tail);
    }
    if (search.follow && search.until) {
        return "--follow has no end, so it takes no --until";
    }
    if (search.resume && (!search.follow || search.since)) {
        return "--from needs --follow, and takes the place of --since";
    }
    return {};
}

}  // namespace

Result<void> check_search(const Search& search) {
    if (static_cast<std::size_t>(search.kind) >= search_names.size()) {
        return failure(ErrorCode::unsupported_feature, "there is no search of kind {}",
                       static_cast<int>(search.kind));
    }
    ECSD_TRY(check_members(search));
    if (auto objection = objection_to(search); !objection.empty()) {
        return Error{ErrorCode::invalid_argument, std::move(objection)};
    }
    return check_parameters(search.params);
}

flatbuffers::Offset<wire::Search> encode_search(flatbuffers::FlatBufferBuilder& builder,
                                                const Search& search) {
    const auto text = [&](const std::optional<std::string>& given) {
        return given ? builder.CreateString(*given) : 0;
    };
    const auto since = text(search.since);
    const auto until = text(search.until);
    const auto entity = text(search.entity);
    const auto component = text(search.component);
    const auto client = text(search.client);
    const auto token = text(search.token_name);
    const auto with = encode_list(builder, search.with);
    const auto without = encode_list(builder, search.without);
    const auto where = text(search.where);
    const auto parameters = events::encode_parameter_list(builder, search.params);
    return wire::CreateSearch(builder, static_cast<wire::SearchKind>(search.kind), since, until,
                              entity, component, client, with, without, where, parameters,
                              search.every.count(), search.limit, search.tail, search.follow,
                              events::WirePosition(search.resume).get(), token);
}

Search decode_search(const wire::Search& table) {
    const auto text = [](const flatbuffers::String* given) {
        return given != nullptr ? std::optional{std::string{view(given)}} : std::nullopt;
    };
    Search search;
    search.kind = static_cast<Search::Kind>(table.kind());
    search.since = text(table.since());
    search.until = text(table.until());
    search.entity = text(table.entity());
    search.component = text(table.component());
    search.client = text(table.client());
    search.token_name = text(table.token_name());
    search.with = decode_list(table.all_of());
    search.without = decode_list(table.none_of());
    search.where = text(table.condition());
    search.params = decode_list(table.parameters(), decode_parameter);
    search.every = std::chrono::microseconds{table.every_us()};
    search.limit = table.limit();
    search.tail = table.tail();
    search.follow = table.follow();
    search.resume = events::decode_position(table.resume());
    return search;
}

}  // namespace ecsd
