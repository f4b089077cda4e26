// The parts of Typer that find what words stand for, and write values of any sort.

#include "expressions/typing/typer.hpp"

#include <algorithm>
#include <vector>

#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "expressions/syntax/lexer.hpp"
#include "spelling/entity_name.hpp"
#include "types/field.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

bool has_dot(std::string_view word) {
    return word.find('.') != std::string_view::npos;
}

/// The sort of the words that mean the same anywhere.
std::optional<Sort> sort_of_word(std::string_view word) {
    if (looks_like_handle(word) || equal_ignoring_case(word, "null")) {
        return Sort{Sort::Kind::handle};
    }
    if (equal_ignoring_case(word, "true") || equal_ignoring_case(word, "false")) {
        return Sort{Sort::Kind::truth};
    }
    return starts_like_a_number(word) || names_a_number(word) ? std::optional{Sort{}}
                                                              : std::nullopt;
}

/// As `Faction.Raiders` and `game.Faction.Raiders` do.
bool starts_with_enum(std::string_view word, const EnumType& type) {
    const auto start = namespace_of(word);
    return equal_ignoring_case(start, type.name) ||
           equal_ignoring_case(start, without_namespace(type.name));
}

/// A failed lookup searches the whole catalog for a name to suggest. This does not.
bool starts_with_component(const Catalog& catalog, std::string_view word) {
    for (auto end = word.find('.'); end <= max_identifier_bytes; end = word.find('.', end + 1)) {
        if (catalog.try_find(word.substr(0, end)) != nullptr) {
            return true;
        }
    }
    return catalog.try_find(word) != nullptr;
}

}  // namespace

const Parameter* Typer::parameter_of(const Syntax& syntax) const {
    return syntax.kind == Kind::parameter ? find_parameter(scope_.parameters, syntax.text)
                                          : nullptr;
}

Result<const Function*> Typer::function_of(const Syntax& call) const {
    if (const auto* function = find_function(call.text, call.children.size())) {
        return function;
    }
    std::vector<std::string_view> names;
    for (const Function& function : functions) {
        if (equal_ignoring_case(function.name, call.text)) {
            return fault(call.span, "{0} is called as in {0}({1})", function.name,
                         function.arguments);
        }
        names.push_back(function.name);
    }
    return fault(call.span, "there is no function {}.{}", in_quotes(call.text),
                 suggestion(call.text, names));
}

bool Typer::is_reference(const Syntax& syntax) {
    return syntax.kind == Kind::word || syntax.kind == Kind::property ||
           syntax.kind == Kind::through || syntax.kind == Kind::element ||
           (syntax.kind == Kind::call && syntax.children.size() == 1 &&
            equal_ignoring_case(syntax.text, "len"));
}

Result<Reference> Typer::reference_of(const Syntax& syntax) const {
    const bool is_length = syntax.kind == Kind::call;
    const Syntax& path = is_length ? syntax.children.front() : syntax;
    const Syntax& name = path.kind == Kind::through ? path.children.back() : path;
    const auto placed = [&](Result<Reference> found) {
        return found ? std::move(found) : passage_.at(name.span, found.error());
    };
    if (is_length) {
        return name.kind == Kind::word
                   ? placed(find_length(scope_.catalog, name.text))
                   : fault(name.span, "len takes a collection, as in len(Inventory)");
    }
    if (name.kind == Kind::property) {
        return placed(find_property(name.text));
    }
    if (name.kind == Kind::element || (names_element_fields_ && path.kind == Kind::word)) {
        auto field = find_in_element(*collection_, name.text);
        if (field || name.kind == Kind::element ||
            !split_component_path(scope_.catalog, name.text)) {
            return placed(std::move(field));
        }
    }
    return placed(find_value(scope_.catalog, name.text));
}

const Component* Typer::whole_component(const Syntax& syntax) const {
    const Syntax& name = syntax.kind == Kind::through ? syntax.children.back() : syntax;
    if (name.kind != Kind::word || scope_.catalog.try_find(name.text) == nullptr ||
        (names_element_fields_ && syntax.kind == Kind::word &&
         find_in_element(*collection_, name.text))) {
        return nullptr;
    }
    const auto split = split_component_path(scope_.catalog, name.text);
    return split && split->path.empty() && !split->component->recipe ? split->component : nullptr;
}

bool Typer::is_literal(const Syntax& syntax) const {
    if (syntax.kind != Kind::word) {
        return syntax.kind == Kind::quoted || syntax.kind == Kind::parameter;
    }
    return starts_like_a_number(syntax.text) ||
           (!has_dot(syntax.text) && scope_.catalog.try_find(syntax.text) == nullptr &&
            !(names_element_fields_ && find_in_element(*collection_, syntax.text)));
}

// An enum's value may have the name of a component. Only an element's field comes before it.
bool Typer::is_literal_of(const Syntax& syntax, const Sort& sort) const {
    if (syntax.kind != Kind::word || starts_like_a_number(syntax.text)) {
        return is_literal(syntax);
    }
    const std::string& word = syntax.text;
    if (has_dot(word)) {
        return sort.enumeration && starts_with_enum(word, *sort.enumeration);
    }
    if (names_element_fields_) {
        const auto& fields = collection_->element.structure->fields;
        if (std::ranges::count(fields, word.substr(0, word.find('[')), &Field::name) > 0) {
            return false;
        }
    }
    return sort.enumeration || sort_of_word(word) == sort || is_literal(syntax);
}

// Nothing for a literal, or for a name that is wrong.
std::optional<Sort> Typer::sort_of(const Syntax& syntax) const {
    const Syntax& name = syntax.kind == Kind::through ? syntax.children.back() : syntax;
    const bool may_be_in_element = names_element_fields_ && &name == &syntax;
    if (is_literal(syntax) || (name.kind == Kind::word && !may_be_in_element &&
                               !starts_with_component(scope_.catalog, name.text))) {
        return std::nullopt;
    }
    if (is_reference(syntax)) {
        const auto reference = reference_of(syntax);
        return reference ? std::optional{reference->sort} : std::nullopt;
    }
    if (syntax.kind != Kind::call) {
        const bool is_arithmetic = syntax.kind == Kind::arithmetic || syntax.kind == Kind::minus ||
                                   syntax.kind == Kind::tuple;
        return Sort{is_arithmetic ? Sort::Kind::number : Sort::Kind::truth};
    }
    const auto* function = find_function(syntax.text, syntax.children.size());
    if (function == nullptr || function->family == Function::Family::aggregate) {
        return std::nullopt;
    }
    if (function->family == Function::Family::choice) {
        auto sort = sort_of(syntax.children[1]);
        return sort ? sort : sort_of(syntax.children[2]);
    }
    if (function->family == Function::Family::search) {
        return Sort{Sort::Kind::handle};
    }
    return Sort{function->family == Function::Family::test ? Sort::Kind::truth
                                                           : Sort::Kind::number};
}

// Where nothing else decides, a literal is of the sort that it looks like.
Result<Sort> Typer::own_sort(const Syntax& syntax) const {
    if (auto sort = sort_of(syntax)) {
        return std::move(*sort);
    }
    if (const auto* parameter = parameter_of(syntax)) {
        return parameter->is_text ? Sort{Sort::Kind::text} : Sort::of({.type = parameter->type});
    }
    if (syntax.kind == Kind::quoted || syntax.kind == Kind::parameter) {
        return Sort{Sort::Kind::text};
    }
    if (auto sort = syntax.kind == Kind::word ? sort_of_word(syntax.text) : std::nullopt) {
        return std::move(*sort);
    }
    if (is_reference(syntax)) {
        return reference_of(syntax).error();
    }
    const auto function = function_of(syntax);
    ECSD_TRY(function);
    if ((*function)->family == Function::Family::aggregate) {
        return fault(syntax.span, "{} of one argument is an aggregate, which cannot stand here",
                     (*function)->name);
    }
    return shared_sort(syntax.children[1], syntax.children[2]);
}

Result<Sort> Typer::shared_sort(const Syntax& left, const Syntax& right) const {
    const auto of_left = sort_of(left);
    if (of_left && is_literal_of(right, *of_left)) {
        return *of_left;
    }
    if (const auto of_right = sort_of(right);
        of_right && (!of_left || is_literal_of(left, *of_right))) {
        return *of_right;
    }
    return own_sort(left.kind == Kind::parameter ? right : left);
}

Result<void> Typer::add_value(const Syntax& syntax, const Sort& sort, bool is_stored) {
    if (sort.kind == Sort::Kind::number) {
        Computation computation;
        ECSD_TRY(add_single_number(syntax, computation));
        computation.settle(form_.expression);
        return {};
    }
    if (is_literal_of(syntax, sort)) {
        return add_literal(syntax, sort, is_stored);
    }
    if (sort.kind == Sort::Kind::truth && whole_component(syntax) != nullptr) {
        return add_test(syntax);
    }
    if (is_reference(syntax)) {
        auto reference = reference_of(syntax);
        ECSD_TRY(reference);
        return reference->sort == sort ? add_look(syntax, std::move(reference->node))
                                       : mismatch(syntax, sort);
    }
    const auto* function = find_function(syntax.text, syntax.children.size());
    if (function != nullptr && function->op == Op::nearest && sort.kind == Sort::Kind::handle) {
        return add_nearest(syntax);
    }
    if (function != nullptr && function->op == Op::choose) {
        ECSD_TRY(add_test(syntax.children[0]));
        ECSD_TRY(add_value(syntax.children[1], sort, is_stored));
        ECSD_TRY(add_value(syntax.children[2], sort, is_stored));
        add_node({.op = Op::choose, .type = sort.type(), .arity = 3}, syntax);
        return {};
    }
    return sort.kind == Sort::Kind::truth ? add_test(syntax) : mismatch(syntax, sort);
}

Result<void> Typer::add_literal(const Syntax& syntax, const Sort& sort, bool is_stored) {
    const auto* parameter = parameter_of(syntax);
    if (parameter != nullptr && parameter->is_list &&
        (sort.kind != Sort::Kind::text || !parameter->as_typed)) {
        return add_per_target(syntax, sort, is_stored);
    }
    add_node({.op = Op::constant, .type = sort.type()}, syntax);
    add_blank(sort, {&syntax, 1}).is_stored = is_stored;
    return {};
}

Result<void> Typer::add_per_target(const Syntax& syntax, const Sort& sort, bool is_stored) {
    const auto width = static_cast<std::uint8_t>(parameter_of(syntax)->width);
    if (passage_.role == Role::update_of_matches) {
        return fault(syntax.span,
                     "${} is a list, but a filter's matches come in no promised order, so they "
                     "cannot take a value each",
                     syntax.text);
    }
    if (passage_.role != Role::update_of_list || collection_ != nullptr || is_about_candidate_ ||
        sort.kind == Sort::Kind::text || (width > 1 && sort.kind != Sort::Kind::number)) {
        return fault(syntax.span, "expected {0}, but ${1} is a list; to look in it, write in ${1}",
                     sort.phrase(), syntax.text);
    }
    add_node({.op = Op::per_target, .type = sort.type(), .width = width}, syntax);
    add_blank(sort, {&syntax, 1}).is_stored = is_stored;
    return {};
}

// Adds a node that looks at an entity, after the handle if `syntax` goes through one.
Result<void> Typer::add_look(const Syntax& syntax, Node node) {
    const Syntax& path = syntax.kind == Kind::call ? syntax.children.front() : syntax;
    if (path.kind == Kind::through) {
        ECSD_TRY(add_value(path.children.front(), {Sort::Kind::handle}));
        node.arity = 1;
    }
    add_node(std::move(node), syntax);
    return {};
}

void Typer::add_node(Node node, const Syntax& syntax) {
    node.span = syntax.span;
    append(form_.expression, std::move(node));
}

// It is for the last node.
Blank& Typer::add_blank(const Sort& sort, std::span<const Syntax> literals) {
    Blank& blank = form_.blanks.emplace_back();
    blank.node = static_cast<std::uint32_t>(form_.expression.size() - 1);
    blank.sort = sort;
    blank.literals.assign(literals.begin(), literals.end());
    return blank;
}

Error Typer::mismatch(const Syntax& syntax, const Sort& wanted) const {
    const auto found = own_sort(syntax);
    if (!found) {
        return found.error();
    }
    return fault(syntax.span, "expected {}, but {} is {}", wanted.phrase(), quoted(syntax.span),
                 found->phrase());
}

}  // namespace ecsd::expressions
