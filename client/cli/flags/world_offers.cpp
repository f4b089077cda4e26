#include "cli/flags/world_offers.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/output/cluster_output.hpp"
#include "cli/remote_world.hpp"
#include "expressions/functions.hpp"
#include "spelling/component_path.hpp"
#include "types/field.hpp"
#include "types/rules.hpp"

namespace ecsd::cli {
namespace {

using Ending = Offers::Ending;

/// A value so far, with its stem taken off.
struct Situation {
    Client& client;
    const TypedLine& line;
    std::string_view lead;
    Offers& offers;
};

/// Visits each component by its short name and, once something is typed, by its full name.
Result<void> for_each_spelling(
    const Situation& here, const std::function<void(const std::string&, const Component&)>& visit) {
    const auto components = here.client.describe();
    ECSD_TRY(components);
    for (const Component& component : *components) {
        const auto& short_name = component.short_name;
        if (!short_name.empty()) {
            visit(short_name, component);
        }
        if (short_name.empty() || (short_name != component.name && !here.offers.stem().empty())) {
            visit(component.name, component);
        }
    }
    return {};
}

template <class Test>
Result<void> offer_components_if(const Situation& here, Ending ending, Test test) {
    return for_each_spelling(here, [&](const std::string& name, const Component& component) {
        if (test(component)) {
            here.offers.add(name, ending);
        }
    });
}

Result<void> offer_list(const Situation& here) {
    return offer_components_if(here, Ending::open, [](const auto& one) { return !one.recipe; });
}

/// An entity has no templates, but the schema does.
Result<void> offer_components(const Situation& here) {
    const bool of_entity =
        here.line.command->operands.spelling.find("ENTITY") != std::string_view::npos;
    return offer_components_if(here, Ending::closed,
                               [&](const auto& one) { return !of_entity || !one.recipe; });
}

Result<void> offer_collections(const Situation& here) {
    return offer_components_if(here, Ending::closed, [](const auto& one) {
        return one.kind == ComponentKind::collection;
    });
}

Result<void> offer_templates(const Situation& here) {
    return offer_components_if(here, Ending::closed,
                               [](const auto& one) { return one.recipe != nullptr; });
}

Result<void> offer_members(const Situation& here) {
    const auto stats = here.client.stats();
    ECSD_TRY(stats);
    const auto cluster = stats->cluster.value_or(ClusterStats{});
    for (const MemberStats& member : cluster.members) {
        if (member.in_sync && member.role == MemberRole::follower) {
            here.offers.add(short_id(member), Ending::closed, member.address);
        }
    }
    return {};
}

Result<void> offer_marks(const Situation& here) {
    const auto stats = here.client.stats();
    ECSD_TRY(stats);
    if (stats->history) {
        for (const auto& mark : stats->history->marks) {
            here.offers.add(mark.label, Ending::closed,
                            fmt::format("sequence {}", number(mark.sequence)));
        }
    }
    return {};
}

Result<void> offer_entities(const Situation& here) {
    const auto rows = here.client.query_raw({}, {.names = true}, {.limit = max_entities_searched});
    ECSD_TRY(rows);
    for (const auto& chunk : rows->chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            // It would be taken for a flag.
            if (const std::string_view name = chunk.names[row]; !name.starts_with('-')) {
                here.offers.add(name);
            }
        }
    }
    return {};
}

/// A struct's fields are offered only once its own path has been typed, a level at a time.
void offer_path(Offers& offers, const std::string& path, const Field& field,
                std::string_view suffix) {
    const bool has_fields = field.structure && field.length == 0;
    const bool is_entered = has_fields && offers.is_within(path);
    const bool takes_suffix = field.length == 0 && (!has_fields || is_entered);
    offers.add(path + std::string(takes_suffix ? suffix : ""), Ending::open, type_name(field));
    if (is_entered) {
        for (const Field& member : field.structure->fields) {
            offer_path(offers, path + '.' + member.name, member, suffix);
        }
    }
}

Result<void> offer_paths(const Situation& here, std::string_view suffix) {
    return for_each_spelling(here, [&](const std::string& name, const Component& component) {
        if (component.layout) {
            offer_path(here.offers, name, whole_value(component), suffix);
        } else if (component.kind == ComponentKind::tag) {
            here.offers.add(name);
        } else if (!component.recipe) {
            here.offers.add(name + std::string(suffix), Ending::open);
        }
    });
}

Result<void> offer_unique_fields(const Situation& here) {
    return for_each_spelling(here, [&](const std::string& name, const Component& component) {
        const auto rules = rules_of(component);
        for (const Rule& rule : rules ? rules->fields : std::vector<Rule>{}) {
            if (rule.is_unique) {
                here.offers.add(name + rule.path.substr(component.name.size()));
            }
        }
    });
}

/// A name alone, since a shell would need its bracket in quotes.
void offer_functions(Offers& offers, bool with_aggregates) {
    using expressions::Function;
    std::map<std::string_view, std::string> forms;
    for (const Function& function : expressions::functions) {
        if (with_aggregates || function.family != Function::Family::aggregate) {
            std::string& help = forms[function.name];
            help += fmt::format("{}{}({})", help.empty() ? "" : " or ", function.name,
                                function.arguments);
        }
    }
    for (const auto& [name, help] : forms) {
        offers.add(name, Ending::open, help);
    }
}

Result<void> offer_in_expression(const Situation& here) {
    if (here.lead.ends_with('@')) {
        here.offers.add("entity", Ending::open, "its handle");
        here.offers.add("name", Ending::open, "its name");
        here.offers.add("ttl", Ending::open, "the seconds that it has left");
        return {};
    }
    if (here.lead.ends_with('$')) {
        for (const std::string_view typed : here.line.arguments.typed_parameters) {
            here.offers.add(typed.substr(0, typed.find('=')), Ending::open);
        }
        return {};
    }
    const auto placeholder = here.line.placeholder;
    const bool is_assigned_to =
        placeholder == "ASSIGNMENTS" && here.lead.find('=') == std::string_view::npos;
    if (!is_assigned_to && !trimmed(here.lead).ends_with("->")) {
        offer_functions(here.offers, placeholder == "AGGREGATE");
    }
    return offer_paths(here, "");
}

/// `Health.hp=`, and after the `=` what the field can hold, if that has names.
Result<void> offer_values(const Situation& here) {
    if (!here.lead.ends_with('=')) {
        return here.lead.empty() ? offer_paths(here, "=") : Result<void>{};
    }
    const auto catalog = fetch_catalog(here.client);
    ECSD_TRY(catalog);
    const auto path = split_component_path(*catalog, here.lead.substr(0, here.lead.size() - 1));
    if (!path || !path->component->layout) {
        return {};
    }
    const auto field = follow_path(*path->component, path->path);
    if (!field || field->length != 0) {
        return {};
    }
    if (field->enumeration) {
        for (const auto& value : field->enumeration->values) {
            here.offers.add(value.name);
        }
    } else if (field->type == FieldType::boolean) {
        here.offers.add("true");
        here.offers.add("false");
    } else if (field->type == FieldType::handle) {
        here.offers.add("null");
        return offer_entities(here);
    }
    return {};
}

Result<void> offer_assignments_or_entities(const Situation& here) {
    ECSD_TRY(offer_in_expression(here));
    return here.lead.empty() ? offer_entities(here) : Result<void>{};
}

struct NameSource {
    std::string_view placeholder;
    /// A stem follows the last of these; if there are none, the last byte that no name has.
    std::string_view separators;
    Result<void> (*offer)(const Situation&);
};

constexpr std::string_view whole_word = "\n";

constexpr std::array<NameSource, 15> name_sources{{
    {"A,B", ", ", offer_list},
    {"A,B|all", ", ", offer_list},
    {"COMPONENT", ", ", offer_components},
    {"COLLECTION", whole_word, offer_collections},
    {"FIELD", whole_word, offer_unique_fields},
    {"TEMPLATE", whole_word, offer_templates},
    {"MOMENT", whole_word, offer_marks},
    {"MARK", whole_word, offer_marks},
    {"MEMBER", whole_word, offer_members},
    {"ENTITY", whole_word, offer_entities},
    {"VALUE", "=", offer_values},
    {"EXPRESSION", "", offer_in_expression},
    {"KEYS", "", offer_in_expression},
    {"AGGREGATE", "", offer_in_expression},
    {"ASSIGNMENTS", "", offer_assignments_or_entities},
}};

std::string_view before_stem(std::string_view text, std::string_view separators) {
    if (!separators.empty()) {
        return text.substr(0, text.find_last_of(separators) + 1);
    }
    while (!text.empty() && is_name_byte(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

}  // namespace

std::optional<Offers> world_offers(const TypedLine& line) {
    const auto source = std::ranges::find(name_sources, line.placeholder, &NameSource::placeholder);
    if (source == name_sources.end()) {
        return std::nullopt;
    }
    const std::string_view text = line.text;
    const auto lead = before_stem(text, source->separators);
    Offers offers(text.substr(lead.size()));
    if (line.placeholder.ends_with("|all") && lead.empty()) {
        offers.add("all");
    }
    auto arguments = line.arguments;
    if (!read_token(arguments)) {
        return offers;
    }
    if (auto client = connect(brief_options(arguments))) {
        static_cast<void>(source->offer({*client, line, lead, offers}));
    }
    return offers;
}

}  // namespace ecsd::cli
