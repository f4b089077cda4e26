#include <algorithm>
#include <type_traits>
#include <variant>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "debugger/change_record.hpp"
#include "debugger/command_printer.hpp"
#include "debugger/definition_printer.hpp"
#include "debugger/survey.hpp"
#include "debugger/tracker.hpp"

namespace ecsd::debugger {
namespace {

using journal::RecordKind;
using records::Operation;

bool is_from(const records::Origin& origin, std::string_view client) {
    const auto host = origin.address.substr(0, origin.address.rfind(':'));
    return client == origin.client || client == origin.address || client == host ||
           equal_ignoring_case(client, to_string(origin.id));
}

/// What `--component` and `--entity` mean.
struct ListingFilters {
    std::optional<Lineage> only;
    std::set<Entity> entities;
};

class Listing {
public:
    Listing(const JournalOptions& options, const Excerpt& excerpt, Printer& printer,
            ListingFilters filters)
        : options_(options),
          excerpt_(excerpt),
          printer_(printer),
          only_(std::move(filters.only)),
          schema_(excerpt.world().catalog()) {
        if (options.entity) {
            const auto handle = parse_entity(*options.entity);
            name_ = handle ? std::string_view{} : *options.entity;
            holder_ = handle.value_or(holder_of(excerpt.world(), name_));
            tracker_.emplace(silence_, excerpt.world(), filters.entities, Lineage{});
        }
    }

    bool has_seen_client() const { return has_seen_client_; }

    Result<void> list(const journal::Record& record) {
        if (record.kind == RecordKind::change) {
            return list_request(record);
        }
        if (options_.entity || only_) {
            return {};
        }
        if (record.kind == RecordKind::mark) {
            records::ByteReader in(record.payload);
            list_mark(journal::MarkRecord::read(in));
        } else if (record.kind == RecordKind::unmark) {
            list_unmark(record);
        } else if (record.kind == RecordKind::epoch && !options_.client &&
                   excerpt_.includes(record.sequence, record.time)) {
            printer_.introduce({record.sequence, record.time});
            if (printer_.wants_json()) {
                printer_.json(printer_.start("start"));
            } else {
                printer_.text("start", "of the server");
            }
        }
        return {};
    }

private:
    bool is_wanted(const records::Origin& origin) {
        const bool matches = !options_.client || is_from(origin, *options_.client);
        has_seen_client_ = has_seen_client_ || matches;
        return matches;
    }

    void list_mark(const journal::MarkRecord& record) {
        const auto& mark = record.mark;
        if (!excerpt_.includes(mark.sequence, mark.time) || !is_wanted(record.origin)) {
            return;
        }
        printer_.introduce({mark.sequence, mark.time, record.origin});
        if (printer_.wants_json()) {
            printer_.json(
                printer_.start("mark").text("label", mark.label).boolean("kept", mark.kept));
        } else {
            printer_.text("mark", printable(mark.label) + (mark.kept ? " (kept)" : ""));
        }
    }

    void list_unmark(const journal::Record& record) {
        records::ByteReader in(record.payload);
        const auto [mark, origin] = journal::MarkRecord::read(in);
        if (!excerpt_.includes(record.sequence, record.time) || !is_wanted(origin)) {
            return;
        }
        printer_.introduce({record.sequence, record.time, origin});
        if (printer_.wants_json()) {
            printer_.json(printer_.start("unmark").text("label", mark.label));
        } else {
            printer_.text("unmark", printable(mark.label));
        }
    }

    Result<void> list_request(const journal::Record& record) {
        const auto heading = heading_of(record);
        const bool is_shown = is_wanted(*heading.origin);
        printer_.introduce(heading);
        ECSD_TRY(find_covered(record));
        return operations_.for_each(record, [&](const Operation& operation) -> Result<void> {
            ECSD_TRY(list_operation(operation, record.world_time, is_shown));
            return tracker_ ? tracker_->apply(operation, record.world_time) : Result<void>{};
        });
    }

    Result<void> list_operation(const Operation& operation, world::WorldTime now, bool is_shown) {
        if (is_shown) {
            ECSD_TRY(records::check_operation(operation, schema_.catalog()));
        }
        return std::visit(
            Overloaded{[&](const records::Define& define) { return list_define(define, is_shown); },
                       [&](const records::Redefine& redefine) {
                           return list_redefine(redefine, is_shown);
                       },
                       [&](const auto& command) {
                           if (is_shown) {
                               list_command(command, now);
                           }
                           return Result<void>{};
                       }},
            operation);
    }

    template <class Command>
    void list_command(const Command& command, world::WorldTime now) {
        const CommandPrinter lines(printer_, schema_.catalog(), now, only_ ? &only_->ids : nullptr,
                                   options_.entity ? &covered_ : nullptr);
        if constexpr (std::is_same_v<Command, records::UpdateMatches>) {
            if (tracker_) {
                lines.print(records::Update{tracker_->matches_of(command), command.assignments});
                return;
            }
        }
        lines.print(command);
    }

    bool shows_definition(ComponentId id) const {
        return !options_.entity && (!only_ || only_->ids.contains(id));
    }

    Result<void> list_define(const records::Define& define, bool is_shown) {
        ECSD_TRY(schema_.apply(define));
        if (is_shown && shows_definition(define.definition.id)) {
            print_definition(printer_, "define", define.definition);
        }
        return {};
    }

    Result<void> list_redefine(const records::Redefine& redefine, bool is_shown) {
        std::vector<std::pair<Component, const Component*>> changes;
        for (const auto& [from, to] : redefine.changes) {
            if (is_shown && shows_definition(from) && schema_.catalog().contains(from)) {
                changes.emplace_back(schema_.catalog()[from], to ? &*to : nullptr);
            }
        }
        ECSD_TRY(schema_.apply(redefine));
        for (const auto& [from, to] : changes) {
            if (to != nullptr) {
                print_redefinition(printer_, from, *to);
            } else {
                print_definition(printer_, "undefine", from);
            }
        }
        return {};
    }

    // A name covers the whole of the request that gives it, since a spawn comes before its name.
    Result<void> find_covered(const journal::Record& record) {
        covered_ = {holder_};
        if (name_.empty()) {
            return {};
        }
        return operations_.for_each(record, [&](const Operation& operation) {
            const auto* rename = std::get_if<records::Rename>(&operation);
            for (std::size_t i = 0; rename != nullptr && i < rename->names.size(); ++i) {
                if (rename->names[i] == name_) {
                    holder_ = rename->entities[i];
                    covered_.insert(holder_);
                } else if (rename->entities[i] == holder_) {
                    holder_ = {};
                }
            }
            return Result<void>{};
        });
    }

    const JournalOptions& options_;
    const Excerpt& excerpt_;
    Printer& printer_;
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
    Printer silence_{std::function<void(std::string_view)>{[](std::string_view) {}}};
    std::optional<Tracker> tracker_;
};

Result<ListingFilters> check_filters(const JournalOptions& options, const Excerpt& excerpt) {
    if (!options.entity && !options.component) {
        return ListingFilters{};
    }
    const Survey survey(excerpt,
                        options.entity ? std::vector{*options.entity} : std::vector<std::string>{});
    auto only = survey.lineage(options.component);
    ECSD_TRY(only);
    auto entities = options.entity ? survey.entities(*options.entity) : std::set<Entity>{};
    ECSD_TRY(entities);
    return ListingFilters{std::move(*only), std::move(*entities)};
}

}  // namespace

Result<void> run_journal(const JournalOptions& options) {
    const auto opened = Excerpt::open(options.source, options.range);
    ECSD_TRY(opened);
    const Excerpt& excerpt = **opened;
    warn_if_cut(excerpt, options.entity);
    const auto filters = check_filters(options, excerpt);
    ECSD_TRY(filters);

    Printer printer(options.source.json);
    Listing listing(options, excerpt, printer, *filters);
    const auto listed = excerpt.read([&](const journal::Record& record) -> Result<bool> {
        ECSD_TRY(listing.list(record));
        return printer.is_open();
    });
    ECSD_TRY(printer.finish(listed));
    if (options.client && !listing.has_seen_client()) {
        warn(fmt::format("nothing in this range came from a client with the name, id or address {}",
                         in_quotes(*options.client)));
    }
    return {};
}

}  // namespace ecsd::debugger
