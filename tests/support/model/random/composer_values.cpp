// The parts of Composer that make reads, and values of any sort.

#include <algorithm>
#include <array>
#include <utility>

#include <ecsd/document_type.hpp>

#include "support/model/model_components.hpp"
#include "support/model/random/composer.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

Expression read_of(Expression::Kind kind, std::uint32_t id, const Field& field, std::string text) {
    const auto sort = kind == Expression::Kind::size     ? Sort::number
                      : kind == Expression::Kind::text   ? Sort::text
                      : kind == Expression::Kind::name   ? Sort::text
                      : field.enumeration                ? Sort::enumeration
                      : field.type == FieldType::boolean ? Sort::truth
                      : field.type == FieldType::handle  ? Sort::handle
                                                         : Sort::number;
    return {.kind = kind, .sort = sort, .component = id, .field = field, .text = std::move(text)};
}

/// Adds a single value, or a vector, if the field is either.
void add_read(std::uint32_t id, const Field& field, std::string text,
              std::vector<Expression>& reads) {
    const auto leaves = is_leaf(field) ? std::vector{field} : leaves_of(field);
    auto read = read_of(Expression::Kind::field, id, leaves.front(), std::move(text));
    read.field.offset = field.offset;
    read.width = static_cast<std::uint32_t>(leaves.size());
    const auto is_alike = [&](const Field& leaf) {
        return leaf.type == read.field.type && !leaf.enumeration;
    };
    if (is_leaf(field) || (read.sort == Sort::number && read.width > 1 && read.width <= 16 &&
                           std::ranges::all_of(leaves, is_alike))) {
        reads.push_back(std::move(read));
    }
}

void add_document_reads(const DocumentType& type, std::size_t table, const Expression& way,
                        std::vector<Expression>& reads) {
    using Kind = Expression::Kind;
    for (const TableField& field : type.tables[table].fields) {
        const auto kind = field.vector                             ? Kind::size
                          : field.kind == TableField::Kind::string ? Kind::text
                                                                   : Kind::field;
        auto read = read_of(kind, way.component, field.field, way.text + '.' + field.field.name);
        read.path = way.path;
        read.path.push_back(field.id);
        if (field.kind == TableField::Kind::table && !field.vector) {
            if (way.path.empty()) {
                add_document_reads(type, field.index, read, reads);
            }
            continue;
        }
        if (kind == Kind::size) {
            read.unless_set = Scalar::of_whole(0);
        } else if (kind == Kind::field && read.sort != Sort::handle) {
            std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
            std::ranges::transform(field.default_value, bytes.begin(),
                                   [](std::byte each) { return static_cast<std::uint8_t>(each); });
            read.unless_set = Scalar::load(field.field.type, bytes.data());
        }
        reads.push_back(std::move(read));
    }
}

}  // namespace

// The text of a size has no `len` yet, since a handle would go within that.
std::vector<Expression> Composer::reads_of(std::uint32_t id) {
    const Component& component = choose_.components[id];
    const auto name = component_name(id);
    std::vector<Expression> reads;
    if (component.layout) {
        for (const Field& part : parts_of(component)) {
            add_read(id, part, name + '.' + part.name, reads);
        }
        add_read(id, {.type = FieldType::structure, .structure = component.layout}, name, reads);
    } else if (component.kind == ComponentKind::text) {
        reads.push_back(read_of(Kind::text, id, {}, name + (random_.one_in(2) ? ".text" : "")));
    } else if (component.kind == ComponentKind::collection) {
        reads.push_back(
            read_of(Kind::size, id, component.element, name + (random_.one_in(3) ? ".items" : "")));
    } else if (component.document) {
        add_document_reads(*component.document, 0, {.component = id, .text = name}, reads);
    }
    return reads;
}

std::vector<Expression> Composer::reads_of_element(std::uint32_t id) const {
    const Field& element = choose_.components[id].element;
    std::vector<Expression> reads;
    for (const Field& part :
         element.structure ? parts_of({.layout = element.structure}) : std::vector{element}) {
        if (is_leaf(part)) {
            reads.push_back(read_of(Kind::element, id, part, part.name));
        }
    }
    return reads;
}

std::optional<Expression> Composer::read(const Fits& fits, int depth) {
    for (int tries = 0; tries < 10; ++tries) {
        std::vector<Expression> reads;
        if (inside_ && tries == 0 && !random_.one_in(4)) {
            reads = reads_of_element(*inside_);
        } else if (reach_ == Reach::anything && random_.one_in(8)) {
            reads = {read_of(Kind::entity, 0, {.type = FieldType::handle}, "@entity"),
                     read_of(Kind::name, 0, {}, "@Name"),
                     read_of(Kind::ttl, 0, {.type = FieldType::float64}, "@ttl")};
            reads.resize(choose_.reads_ttls ? 3 : 2);
        } else {
            const bool stays = tries < 2 && !focus_.empty() && !random_.one_in(4);
            reads = reads_of(stays ? random_.pick(focus_) : choose_.component_id());
        }
        std::erase_if(reads, [&](const Expression& each) {
            const bool is_plain = each.kind == Kind::field && each.path.empty();
            return !fits(each) || (reach_ == Reach::plain_arithmetic && !is_plain);
        });
        if (reads.empty()) {
            continue;
        }
        Expression look = shift_ ? reads[*shift_ % reads.size()] : random_.pick(reads);
        look.binding = primary;
        if (look.kind != Kind::element) {
            focus_.insert(focus_.end(), look.reads_component() ? 1 : 0, look.component);
            look = perhaps_elsewhere(std::move(look), depth);
        }
        look.text = look.kind == Kind::size ? "len(" + look.text + ')' : look.text;
        return look;
    }
    return std::nullopt;
}

Expression Composer::perhaps_elsewhere(Expression look, int depth) {
    const bool goes = reach_ == Reach::anything && depth >= 0 && random_.one_in(4);
    return goes ? elsewhere(std::move(look), depth) : look;
}

Expression Composer::elsewhere(Expression look, int depth) {
    const Expression handle =
        like(read_of(Kind::entity, 0, {.type = FieldType::handle}, {}), depth - 1);
    look.text = handle.text + "->" + look.text;
    look.through = {handle};
    return look;
}

Expression Composer::subject(int depth) {
    if (depth > 0 && random_.one_in(8)) {
        auto inner = test(depth - 1);
        // A component alone would be taken for its value.
        return inner.kind == Kind::has || inner.kind == Kind::choice ? comparison(0) : inner;
    }
    const bool wants_number = random_.one_in(2);
    const auto found =
        wants_number ? std::nullopt
                     : read([](const auto& each) { return each.sort != Sort::number; }, depth);
    if (!found) {
        return number(1, depth, Lists::per_target);
    }
    return depth > 0 && random_.one_in(4) ? choice(*found, like(*found, depth - 1), depth) : *found;
}

Expression Composer::like(const Expression& other, int depth) {
    if (other.sort == Sort::number) {
        return number(1, depth, Lists::per_target);
    }
    if (depth > 0 && random_.one_in(6)) {
        auto first = like(other, depth - 1);
        return choice(std::move(first), like(other, depth - 1), depth);
    }
    if (other.sort == Sort::handle && depth > 0 && reach_ == Reach::anything && random_.one_in(3)) {
        const auto is_vector = [](const Expression& each) { return each.width > 1; };
        if (auto found = nearest(read(is_vector, -1), depth)) {
            return std::move(*found);
        }
    }
    const auto is_alike = [&](const Expression& each) {
        return each.sort == other.sort && (each.sort != Sort::enumeration ||
                                           each.field.enumeration == other.field.enumeration);
    };
    const auto found = random_.one_in(2) ? read(is_alike, depth) : std::nullopt;
    return found ? *found : constant_like(other);
}

Expression Composer::choice(Expression first, Expression second, int depth) {
    const Field field = first.field;
    const Sort sort = first.sort;
    auto result =
        call(Kind::choice, sort, "if", {test(depth - 1), std::move(first), std::move(second)});
    result.field = field;
    return result;
}

}  // namespace ecsd::model
