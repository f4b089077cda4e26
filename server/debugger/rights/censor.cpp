#include "debugger/rights/censor.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "expressions/syntax/lexer.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::debugger {
namespace {

/// Each overload returns whether anything is left to show.
class Censor {
public:
    Censor(const PastSight& sight, events::Kind kind, const Meaning& meaning)
        : sight_(sight), kind_(kind), meaning_(meaning) {}

    // The journal does not say which components a `sampled_write` wrote.
    bool operator()(std::monostate /*none*/) const {
        return kind_ == events::Kind::start || sight_.sees_every_component();
    }

    bool operator()(const events::Remark& /*remark*/) const { return true; }
    bool operator()(const events::Mark& /*mark*/) const { return true; }

    bool operator()(const events::Definition& definition) const {
        return sight_.sees(definition.component.id);
    }

    bool operator()(events::Change& change) const {
        using enum events::Kind;
        const bool lost_values = drop_hidden(change.before) + drop_hidden(change.after) > 0;
        if (!sight_.sees_names()) {
            change.name.clear();
        }
        if (hides_cause()) {
            change.cascade_from = {};
        }
        const bool is_of_whole_entity = kind_ == spawn || kind_ == despawn || kind_ == value ||
                                        kind_ == match || kind_ == already;
        return kind_ == rename ? sight_.sees_names() : is_of_whole_entity || !lost_values;
    }

    bool operator()(events::Command& command) const {
        using enum events::Kind;
        drop_hidden(command.values);
        std::erase_if(command.components, [&](const std::string& name) { return !sees(name); });
        if (hides_cause()) {
            command.cascade_from.clear();
        }
        switch (kind_) {
            case spawn:
            case despawn:
            case set_ttl:
            case revive:
                return true;
            case rename:
                return sight_.sees_names();
            case update:
                return censor_update(command);
            default:
                return !command.values.empty() || !command.components.empty();
        }
    }

private:
    using Words = std::set<std::string>;

    template <class Value>
    std::size_t drop_hidden(std::vector<Value>& values) const {
        return std::erase_if(values,
                             [&](const Value& value) { return !sight_.sees(value.component->id); });
    }

    bool sees(const std::string& name) const {
        const auto* component = meaning_.catalog ? meaning_.catalog->try_find(name) : nullptr;
        return component != nullptr && sight_.sees(component->id);
    }

    // The journal does not say which relation a despawn followed. Any other step of a cascade
    // changes the relation's own component.
    bool hides_cause() const {
        return kind_ == events::Kind::despawn && !sight_.sees_every_component();
    }

    bool censor_update(events::Command& command) const {
        if (meaning_.catalog == nullptr || meaning_.assignments == nullptr) {
            return false;
        }
        // A request may have parameters that only another formula uses, or that none does.
        if (Words used; sees_formulas(used)) {
            std::erase_if(command.params,
                          [&](const Parameter& given) { return !used.contains(given.name); });
            return true;
        }
        command = {.entities = std::move(command.entities)};
        for (const auto id : query::components_written(meaning_.assignments->trees)) {
            if (sight_.sees(id)) {
                command.components.push_back((*meaning_.catalog)[id].name);
            }
        }
        return !command.components.empty();
    }

    bool sees_formulas(Words& parameters) const {
        using enum expressions::Role;
        const auto& update = *meaning_.assignments;
        if (!sees_formula(update.trees, {update_of_list, update.text}, parameters)) {
            return false;
        }
        const auto* filter = meaning_.filter;
        const auto is_seen = [&](ComponentId id) { return sight_.sees(id); };
        return filter == nullptr ||
               (std::ranges::all_of(filter->all_of, is_seen) &&
                std::ranges::all_of(filter->none_of, is_seen) &&
                (filter->condition.empty() ||
                 sees_formula(filter->condition, {condition, filter->text}, parameters)));
    }

    // An entity's name may be in quotes, or in a parameter that stands for a handle.
    bool sees_formula(const query::Expression& trees, const expressions::Passage& passage,
                      Words& parameters) const {
        using expressions::Token;
        const auto tokens = expressions::tokenize(passage);
        if (!tokens) {
            return false;
        }
        bool may_have_name = false;
        for (const Token& token : *tokens) {
            may_have_name |= token.kind == Token::Kind::quoted;
            if (token.kind == Token::Kind::parameter) {
                parameters.insert(token.text);
            }
        }
        for (const expressions::Node& node : trees) {
            if (node.reads_component() && !sight_.sees(node.component)) {
                return false;
            }
            may_have_name |=
                node.type == expressions::Type::handle || node.stored == FieldType::handle;
        }
        return !may_have_name || sight_.sees_names();
    }

    const PastSight& sight_;
    events::Kind kind_;
    const Meaning& meaning_;
};

}  // namespace

bool censor(const PastSight& sight, events::Kind kind, events::Event::Detail& detail,
            const Meaning& meaning) {
    return sight.sees_all() || std::visit(Censor(sight, kind, meaning), detail);
}

void censor(const PastSight& sight, events::Heading& heading) {
    if (!heading.origin) {
        return;
    }
    heading.origin->id = sight.part_of(heading.origin->id);
    // A note is free text, and may quote anything.
    if (!sight.sees_all()) {
        heading.origin->note.clear();
    }
}

}  // namespace ecsd::debugger
