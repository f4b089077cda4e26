#include "expressions/compiler.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "expressions/syntax/parser.hpp"
#include "expressions/typing/literals.hpp"
#include "expressions/typing/typer.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

Result<void> check_length(const Passage& passage) {
    if (passage.text.size() > max_expression_bytes) {
        return failure(ErrorCode::limit_exceeded, "{}: {} is over the limit of {}", passage.label(),
                       byte_size(passage.text.size()), byte_size(max_expression_bytes));
    }
    return {};
}

/// Its only blanks are those that vary.
Result<Form> form_of(const Passage& passage, const Scope& scope) {
    const auto roots = parse(passage, scope.nesting, [&](std::string_view word) {
        const auto* component = scope.catalog.try_find(word);
        return component != nullptr && component->short_name == word;
    });
    ECSD_TRY(roots);
    auto form = Typer(passage, scope).form_of(*roots);
    ECSD_TRY(form);
    for (const Blank& blank : form->blanks) {
        ECSD_TRY(blank.varies() ? Result<void>{} : blank.fill(form->expression, passage, scope));
    }
    std::erase_if(form->blanks, [](const Blank& blank) { return !blank.varies(); });
    return form;
}

Result<Expression> filled(const Form& form, const Passage& passage, const Scope& scope) {
    Expression expression = form.expression;
    for (const Blank& blank : form.blanks) {
        ECSD_TRY(blank.fill(expression, passage, scope));
    }
    return expression;
}

/// Appends all that typing can learn of a parameter.
void add_form_of(const Parameter& parameter, std::string& key) {
    key += parameter.name;
    const std::array facts{
        '=',
        static_cast<char>(parameter.type),
        static_cast<char>(parameter.is_text),
        static_cast<char>(parameter.is_list),
        static_cast<char>(parameter.as_typed.has_value()),
        static_cast<char>(parameter.width),
        static_cast<char>(std::min(value_count(parameter), max_vector_width + 1)),
        static_cast<char>(wholeness_of(parameter))};
    key.append(facts.data(), facts.size());
}

/// Roughly. Constants and lists take a few times their text.
std::size_t bytes_of(const Form& form, const std::string& key) {
    constexpr std::size_t bytes_per_character = 32;
    return key.size() * bytes_per_character + form.expression.capacity() * sizeof(Node) +
           form.blanks.capacity() * (sizeof(Blank) + sizeof(Syntax));
}

}  // namespace

Result<Expression> compile(const Passage& passage, const Scope& scope) {
    return Compiler().compile(passage, scope);
}

Result<Expression> Compiler::compile(const Passage& passage, const Scope& scope) {
    ECSD_TRY(check_length(passage));
    const auto edition = scope.catalog.edition();
    key_.assign(as_text(std::as_bytes(std::span{&edition, 1})));
    key_ += static_cast<char>(passage.role);
    for (const Parameter& parameter : scope.parameters) {
        add_form_of(parameter, key_);
    }
    key_ += ':';
    key_ += passage.text;
    if (const Form* kept = forms_.find(key_)) {
        return filled(*kept, passage, scope);
    }

    ++parsed_;
    auto form = form_of(passage, scope);
    ECSD_TRY(form);
    auto expression = filled(*form, passage, scope);
    const auto bytes = bytes_of(*form, key_);
    if (bytes > max_kept_bytes) {
        return expression;
    }
    if (forms_.size() == max_kept || kept_bytes_ + bytes > max_kept_bytes) {
        forms_.clear();
        kept_bytes_ = 0;
    }
    forms_.try_emplace(key_, std::move(*form));
    kept_bytes_ += bytes;
    return expression;
}

}  // namespace ecsd::expressions
