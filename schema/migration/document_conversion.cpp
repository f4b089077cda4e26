#include "migration/document_conversion.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

/// Builds the new document's tree. It shares strings with the old one, and owns converted values.
class DocumentConverter {
public:
    /// The end of a path and a phrase, or nothing.
    using Loss = Result<std::string>;

    Loss table(const TableConversion& plan, const DocumentNode& from, DocumentNode& to) {
        const auto& declared = plan.to->fields;
        ECSD_TRY(
            budget_.add_slots(declared.empty() ? 0 : declared.size() + declared.back().id + 1));
        std::string first_loss;
        auto next = from.children.begin();
        for (std::size_t i = 0; i < plan.fields.size(); ++i) {
            const TableField& old = plan.from->fields[i];
            const bool is_set = next != from.children.end() && next->field == &old;
            const auto loss =
                is_set ? field(plan.fields[i], *next++, to) : absent(plan.fields[i], to);
            if (!loss) {
                return within_field(old, loss.error());
            }
            if (first_loss.empty() && !loss->empty()) {
                first_loss = fmt::format(".{}{}", old.field.name, *loss);
            }
        }
        for (const auto* added : plan.initialised) {
            to.children.push_back({added, added->field.init});
        }
        ECSD_TRY(budget_.add_parts(to.children.size()));
        std::ranges::sort(to.children, {}, [](const DocumentNode& node) { return node.field->id; });
        return first_loss;
    }

private:
    static Loss absent(const FieldConversion& plan, DocumentNode& owner) {
        if (plan.if_absent) {
            owner.children.push_back({plan.to, *plan.if_absent});
        }
        return plan.loss_if_absent;
    }

    static std::string dropped(const DocumentNode& node) {
        const TableField& declared = *node.field;
        if (declared.kind == TableField::Kind::value && !declared.vector) {
            const bool is_blank = !is_scalar(declared) && all_zeros(node.bytes);
            return is_blank ? "" : dropped_phrase(declared.field, node.bytes.data());
        }
        const bool is_table = declared.kind == TableField::Kind::nested_buffer ||
                              (declared.kind == TableField::Kind::table && !declared.vector);
        const bool is_empty = !is_table && node.bytes.empty() && node.children.empty();
        return is_empty ? "" : ": its value is dropped";
    }

    Loss field(const FieldConversion& plan, const DocumentNode& from, DocumentNode& owner) {
        if (plan.to == nullptr) {
            return dropped(from);
        }
        auto& to = owner.children.emplace_back(DocumentNode{plan.to});
        if (has_element_nodes(*plan.to)) {
            return each_element(plan, from, to);
        }
        if (plan.to->kind != TableField::Kind::table_union) {
            return object(plan, from, to);
        }
        ECSD_TRY(budget_.add_parts(1));
        auto loss = member(*plan.inner, from.children.front(), to.children.emplace_back());
        if (to.children.front().field == nullptr) {
            owner.children.pop_back();
        }
        return loss;
    }

    Loss each_element(const FieldConversion& plan, const DocumentNode& from, DocumentNode& to) {
        ECSD_TRY(budget_.add_parts(from.children.size()));
        to.children.resize(from.children.size());
        std::string first_loss;
        for (std::size_t i = 0; i < from.children.size(); ++i) {
            const auto loss = plan.to->kind == TableField::Kind::table_union
                                  ? member(*plan.inner, from.children[i], to.children[i])
                                  : object(plan, from.children[i], to.children[i]);
            if (!loss) {
                return within_element(i, loss.error());
            }
            if (first_loss.empty() && !loss->empty()) {
                first_loss = fmt::format("[{}]{}", i, *loss);
            }
        }
        return first_loss;
    }

    Loss member(const TableConversion& type, const DocumentNode& from, DocumentNode& to) {
        if (from.field == nullptr) {
            return std::string();
        }
        const auto& plan =
            type.fields[static_cast<std::size_t>(from.field - type.from->fields.data())];
        if (plan.to == nullptr) {
            return fmt::format(": {} is no member of {}", from.field->field.name, type.to->name);
        }
        return object(plan, from, to);
    }

    Loss object(const FieldConversion& plan, const DocumentNode& from, DocumentNode& to) {
        to.field = plan.to;
        if (plan.inner != nullptr) {
            return table(*plan.inner, from, to);
        }
        if (plan.values == nullptr || plan.values->kind == ValueConversion::Kind::copy) {
            to.bytes = from.bytes;
            return std::string();
        }
        const std::size_t size =
            from.bytes.size() / plan.values->from.size() * plan.values->to.size();
        value_bytes_ += size;
        if (value_bytes_ > max_document_bytes) {
            return document_too_large();
        }
        auto& bytes = values_.emplace_back(size);
        to.bytes = bytes;
        return plan.values->convert(from.bytes, bytes.data(), plan.to->vector);
    }

    DocumentBudget budget_;
    /// Moving the inner vectors leaves their bytes in place.
    std::vector<std::vector<std::byte>> values_;
    std::size_t value_bytes_ = 0;
};

}  // namespace

Result<std::string> convert_document(const DocumentConversion& conversion, const DocumentNode& root,
                                     std::vector<std::byte>& out) {
    DocumentConverter converter;
    DocumentNode converted;
    auto loss = converter.table(conversion.tables.front(), root, converted);
    if (!loss) {
        return within_root(*conversion.to, loss.error());
    }
    ECSD_TRY(write_document(*conversion.to, converted, {}, out));
    return loss;
}

}  // namespace ecsd
