#include "commands/actions/variable_values.hpp"

#include <vector>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document.hpp"
#include "canonical/value_rules.hpp"

namespace ecsd::commands {
namespace {

constexpr ErrorCode bad_column = ErrorCode::invalid_argument;

Error in_value(std::size_t index, const Error& error) {
    return failure(error.code, "value {}: {}", index, error.message);
}

Result<void> check_texts(const world::Values& values) {
    for (std::size_t i = 0; i < values.count(); ++i) {
        const auto text = as_text(values[i]);
        if (text.size() > max_document_bytes) {
            return in_value(i,
                            failure(ErrorCode::limit_exceeded, "{} of text is over the limit of {}",
                                    byte_size(text.size()), byte_size(max_document_bytes)));
        }
        if (!is_utf8(text)) {
            return in_value(i, failure(bad_column, "{} is not valid UTF-8", in_quotes(text)));
        }
    }
    return {};
}

Result<world::Values> normalise_elements(const Component& component, world::Values values,
                                         std::span<const Entity> planned, records::Scratch& scratch,
                                         const Limits& limits) {
    for (std::size_t i = 0; i < values.capacities.size(); ++i) {
        if (std::uint64_t{values.capacities[i]} * component.element.size() >
            limits.collection_bytes) {
            return failure(ErrorCode::limit_exceeded,
                           "a ring of {} would be larger than {} (--max-collection-bytes)",
                           values.capacities[i], byte_size(limits.collection_bytes));
        }
    }
    if (const ValueRules rules(component.element); !rules.empty() && !values.data.empty()) {
        const auto copy = scratch.copy(values.data);
        ECSD_TRY(rules.apply(copy, planned));
        values.data = copy;
    }
    return values;
}

Result<world::Values> normalise_documents(const Component& component, world::Values values,
                                          std::span<const Entity> planned,
                                          records::Scratch& scratch, const Limits& limits,
                                          world::Budget& bytes) {
    std::vector<std::byte> data;
    std::vector<std::uint32_t> offsets{0};
    for (std::size_t i = 0; i < values.count(); ++i) {
        if (auto added = append_canonical(*component.document, values[i], planned, data,
                                          limits.nesting_limit());
            !added) {
            return in_value(i, added.error());
        }
        if (data.size() > max_frame_bytes) {
            return failure(ErrorCode::limit_exceeded, "its documents come to more than {}",
                           byte_size(max_frame_bytes));
        }
        bytes.spend(data.size() - offsets.back());
        offsets.push_back(static_cast<std::uint32_t>(data.size()));
    }
    values.data = scratch.copy(data);
    if (!values.uniform) {
        values.offsets = {scratch.copy(std::as_bytes(std::span{offsets}))};
    }
    return values;
}

}  // namespace

Result<world::Values> normalise_variable(const Component& component, world::Values values,
                                         std::span<const Entity> planned, records::Scratch& scratch,
                                         const Limits& limits, world::Budget& bytes) {
    if (component.kind == ComponentKind::collection) {
        return normalise_elements(component, values, planned, scratch, limits);
    }
    if (component.kind == ComponentKind::document) {
        return normalise_documents(component, values, planned, scratch, limits, bytes);
    }
    ECSD_TRY(check_texts(values));
    return values;
}

}  // namespace ecsd::commands
