#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/parameter.hpp>

#include "access/rights.hpp"
#include "commands/context.hpp"

namespace ecsd::watch {

/// What a watch is about. It names its components, so it outlives their ids.
struct Subject {
    struct Range {
        std::string component;
        std::int64_t first;
        std::int64_t count;

        friend bool operator==(const Range&, const Range&) = default;
    };

    using Names = std::vector<std::string>;

    Names all_of;
    Names none_of;
    std::string condition;
    /// With an order, only the first matches count, up to the limit.
    std::string order_by;
    std::uint64_t limit = UINT64_MAX;
    Parameters parameters;
    /// The entities that those texts name, as they were found when the parameters were given.
    std::map<std::string, Entity, std::less<>> named;
    /// In ascending order. Only these can match.
    std::optional<std::vector<Entity>> listed;
    /// What the list was asked for by, if that was names.
    Names listed_names;

    Names required;
    Names optional;
    std::vector<Range> ranges;
    bool others = false;
    bool names = false;
    bool ttls = false;
    bool last_values = false;

    /// Its token's, if that may read only some components. So such a token shares nothing.
    access::SharedRights rights = access::unrestricted();

    /// Checks all of the command's target and selection, and reports the skipped.
    static Result<Subject> read(commands::Context& context, const wire::Watch& command);

    /// The same subject, with those of the command that is running.
    Result<Subject> with_parameters_of(commands::Context& context) const;

    /// It is the same for equal subjects and for namesakes, and stays so through `rename`.
    std::size_t words_hash() const noexcept;
    std::size_t memory_bytes() const noexcept;

    bool names_entities() const noexcept { return !named.empty() || !listed_names.empty(); }
    /// Whether both use the same words, and the names in them were those of different entities.
    bool is_namesake_of(const Subject& other) const noexcept;

    void rename(const std::map<std::string, std::string>& new_names, const Catalog& catalog);

    friend bool operator==(const Subject&, const Subject&) = default;
};

}  // namespace ecsd::watch
