#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/model/model_expression.hpp"
#include "support/model/random/choices.hpp"

namespace ecsd::model {

/// Makes one random text in the query language, with its meaning and its parameters.
class Composer {
public:
    explicit Composer(Choices& choices);

    Expression test(int depth);
    /// With no target. With a count of listed targets, it may take a value for each.
    Update assignments(std::optional<std::size_t> targets);
    Terms order();
    /// These have the forms that an index of this component can serve, if it has one.
    Expression served_test(std::uint32_t id);
    Terms served_order(std::uint32_t id);
    /// Keys that group entities by their nearest neighbours. Empty if the component has no vector.
    Terms neighbours(std::uint32_t id);
    /// Makes it prefer to read and write this component.
    void favour(std::uint32_t id) { focus_.push_back(id); }
    Terms keys();
    Terms aggregates();

    Parameters parameters;

private:
    using Kind = Expression::Kind;
    using Fits = std::function<bool(const Expression&)>;

    /// What it may use. The server has a way of its own for each.
    enum class Reach : std::uint8_t { plain_arithmetic, own_components, anything };
    /// What a list of numbers would be taken for where a number stands.
    enum class Lists : std::uint8_t { per_target, vector, unclear };
    /// For `Expression::binding`.
    enum Binding : std::uint8_t { either, both, negated, compared, sum, product, factor, primary };

    // In composer_values.cpp.
    /// All that can be read of a component, or in `contains` of an element.
    std::vector<Expression> reads_of(std::uint32_t id);
    std::vector<Expression> reads_of_element(std::uint32_t id) const;
    /// Nothing if a few tries find none that fits.
    std::optional<Expression> read(const Fits& fits, int depth);
    /// Now and then, makes a read look through a handle.
    Expression perhaps_elsewhere(Expression look, int depth);
    Expression elsewhere(Expression look, int depth);
    /// A value whose sort is clear from its own text.
    Expression subject(int depth);
    /// A value of the same sort as `other`.
    Expression like(const Expression& other, int depth);
    Expression choice(Expression first, Expression second, int depth);

    // In composer_constants.cpp.
    Expression constant_like(const Expression& other, Lists lists = Lists::per_target);
    Expression written_constant(const Expression& other);
    /// One value, or a list of `count`.
    Expression parameter_like(const Expression& other, std::optional<std::size_t> count);
    template <class T, class Draw>
    void give(Expression& parameter, std::optional<std::size_t> count, Draw draw);
    Entity any_entity();
    /// Mostly a value that some entity has there.
    Expression stored_constant(const Expression& read);

    // In composer_numbers.cpp.
    Expression number(std::uint32_t width, int depth, Lists lists);
    Expression plain_number(std::uint32_t width, int depth, Lists lists);
    Expression operation(std::uint32_t width, int depth, Lists lists);
    Expression operated(Operator how, std::vector<Expression> operands);
    Expression geometry(int depth);

    // In composer_tests.cpp.
    Expression simple_test(int depth);
    Expression comparison(int depth);
    Expression membership(Expression subject);
    std::optional<Expression> element_test(int depth);
    Expression presence(std::uint32_t id, int depth);

    // In composer_searches.cpp.
    std::optional<Expression> under(int depth);
    std::optional<Expression> nearest(const std::optional<Expression>& vector, int depth);
    /// Nothing if the component has no such read.
    std::optional<Expression> own_read(std::uint32_t id, const Fits& fits);
    Expression limit(const Expression& subject, Kind kind, Expression bound);
    Expression both_of(Expression first, Expression second);
    /// The same for all entities.
    Expression shared_value(const Expression& read);
    Expression distance_from_somewhere(const Expression& vector);
    Expression served_field_test(const Expression& read);

    // In composer.cpp.
    void add_statement(Update& update);
    Expression key();
    Terms listed(std::vector<Expression> values, const char* prefix);
    std::string component_name(std::uint32_t id);
    /// Its text, with brackets if it binds less tightly than `least`, and now and then if not.
    std::string operand(const Expression& part, int least);
    Expression call(Kind kind, Sort sort, const char* name, std::vector<Expression> operands);

    Choices& choose_;
    test::Random& random_;
    Reach reach_;
    /// The components that it has used, and prefers, so that some entities have all that it reads.
    std::vector<std::uint32_t> focus_;
    /// The collection whose `contains` is being written.
    std::optional<std::uint32_t> inside_;
    std::optional<std::size_t> targets_;
    bool is_update_ = false;
    /// While it repeats an assignment for each number of a struct: which number is at hand.
    std::optional<std::size_t> shift_;
};

}  // namespace ecsd::model
