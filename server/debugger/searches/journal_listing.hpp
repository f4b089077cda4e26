#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "debugger/change_record.hpp"
#include "debugger/emitting/emitter.hpp"
#include "debugger/searches/tracker.hpp"
#include "debugger/survey.hpp"

namespace ecsd::debugger {

/// Emits the journal's records as the commands that made them.
class Listing {
public:
    /// What `--component` and `--entity` mean, by a survey.
    struct Filters {
        std::optional<Lineage> only;
        std::set<Entity> entities;
    };

    /// It starts where the excerpt's player stands, and keeps nothing of the excerpt.
    Listing(const Search& search, const Excerpt& excerpt, events::Sink& sink, Filters filters);

    /// Takes each record in turn, or at least those of `interest`.
    Result<void> list(const journal::Record& record);

    /// Null if it needs them all.
    const journal::Interest* interest() const;

    /// For a record that the survey did not see: whether it gives the filters a new meaning, or may
    /// change what the token sees.
    Result<bool> needs_survey(const journal::Record& record);

    bool has_seen_client() const { return has_seen_client_; }

private:
    bool is_wanted(const records::Origin& origin);
    void list_mark(const journal::Record& record);
    Result<void> list_request(const journal::Record& record);
    Result<void> list_operation(const records::Operation& operation, world::WorldTime now,
                                bool is_shown);
    template <class Command>
    void list_command(const Command& command, world::WorldTime now);
    bool shows_definition(ComponentId id) const;
    Result<void> list_define(const records::Define& define, bool is_shown);
    Result<void> list_redefine(const records::Redefine& redefine, bool is_shown);
    Result<void> find_covered(const journal::Record& record);

    const Search& search_;
    Bounds bounds_;
    Emitter out_;
    std::optional<Lineage> only_;
    ScratchWorld schema_;
    ChangeReader operations_;
    bool has_seen_client_ = false;

    /// Empty unless `--entity` is a name.
    std::string_view name_;
    /// What `--entity` means between requests, and within the current one.
    Entity holder_;
    std::set<Entity> covered_;
    /// Only an entity's values can tell whether an update's filter matched it.
    Silence silence_;
    std::optional<Tracker> tracker_;
};

}  // namespace ecsd::debugger
