#include "support/model/model_reply.hpp"

#include <algorithm>
#include <stdexcept>

#include "types/description_codec.hpp"
#include "types/field.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::model {
namespace {

void check_reply(bool holds, const char* promise) {
    if (!holds) {
        throw std::runtime_error(std::string("a reply breaks the promise that ") + promise);
    }
}

template <class T>
bool is_absent_or_has(const flatbuffers::Vector<T>* list, std::size_t size) {
    return elements(list).size() == 0 || list->size() == size;
}

void check_shape(const Frame& frame, const wire::Column& column, std::size_t rows) {
    const auto data = view(column.data());
    const auto& offsets = elements(column.offsets());
    check_reply(column.component() != nullptr, "a column names its component");
    check_reply(offsets.size() == 0
                    ? data.size() % rows == 0
                    : offsets.size() == rows + 1 && offsets[0] == 0 &&
                          std::is_sorted(offsets.data(), offsets.data() + offsets.size()) &&
                          offsets[offsets.size() - 1] == data.size(),
                "a column has a value for each row");
    check_reply(is_absent_or_has(column.present(), rows) &&
                    is_absent_or_has(column.capacities(), rows) &&
                    is_absent_or_has(column.sizes(), rows),
                "a column's lists have an entry for each row");
    check_reply(data.empty() || (data.data() - frame.bytes().data()) % frame_alignment == 0,
                "a column's data is aligned");
}

void add_column(const Frame& frame, const wire::Column& column, std::span<Row> rows) {
    check_shape(frame, column, rows.size());
    const auto& data = elements(column.data());
    const auto& offsets = elements(column.offsets());
    const auto present = view(column.present());
    const auto id = column.component()->id();
    const auto start = [&](std::uint32_t row) {
        return data.data() + (offsets.size() > 0 ? offsets[row] : data.size() / rows.size() * row);
    };
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        const std::span bytes{start(i), start(i + 1)};
        if (!present.empty() && present[i] == std::byte{0}) {
            check_reply(offsets.size() > 0
                            ? bytes.empty()
                            : std::ranges::all_of(bytes, [](auto byte) { return byte == 0; }),
                        "an absent value is zeros, or empty");
            continue;
        }
        rows[i].values[id].assign(bytes.begin(), bytes.end());
        if (elements(column.capacities()).size() > 0) {
            rows[i].capacities[id] = column.capacities()->Get(i);
        }
        if (elements(column.sizes()).size() > 0) {
            rows[i].sizes[id] = column.sizes()->Get(i);
        }
    }
}

std::vector<Entity> handles_in(const wire::Rows& part) {
    const auto listed = view(part.handles());
    std::vector<Entity> handles(listed.begin(), listed.end());
    for (const auto* run : elements(part.handle_runs())) {
        check_reply(listed.empty() && run->count() > 0, "runs stand in place of handles");
        for (std::uint32_t i = 0; i < run->count(); ++i) {
            handles.push_back({run->first().slot() + i, run->first().generation()});
        }
    }
    return handles;
}

void add_rows(const Frame& frame, const wire::Rows& part, Answer& answer) {
    const auto handles = handles_in(part);
    const auto names = StringsView::of(part.names()).value();
    check_reply(!handles.empty(), "no rows means no output");
    check_reply(names.size() == 0 || names.size() == handles.size(), "each row has a name");
    check_reply(is_absent_or_has(part.ttls_us(), handles.size()), "each row has a time to live");
    const auto& ttls = elements(part.ttls_us());
    for (std::uint32_t i = 0; i < handles.size(); ++i) {
        answer.rows.push_back({.entity = handles[i],
                               .name = std::string(names.size() == 0 ? "" : names[i]),
                               .ttl_us = ttls.size() == 0 ? -1 : ttls[i]});
    }
    for (const auto* column : elements(part.columns())) {
        add_column(frame, *column, std::span{answer.rows}.last(handles.size()));
    }
}

void add_groups(const wire::GroupColumn& table, std::size_t count, GroupColumn& column) {
    column.name = view(table.name());
    column.type = static_cast<FieldType>(table.type());
    column.is_text = table.text();
    column.enumeration = table.enumeration() != nullptr ? view(table.enumeration()->name()) : "";
    const auto& data = elements(table.data());
    const auto& offsets = elements(table.offsets());
    const auto present = view(table.present());
    const std::size_t size = Field{.type = column.type}.size();
    check_reply(is_absent_or_has(table.present(), count) &&
                    (column.is_text ? offsets.size() == count + 1 : data.size() == count * size),
                "a column has a value for each group");
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto* bytes = data.data();
        column.values.push_back(!present.empty() && present[i] == std::byte{0} ? Scalar{}
                                : column.is_text
                                    ? Scalar::of_text({bytes + offsets[i], bytes + offsets[i + 1]})
                                    : Scalar::load(column.type, bytes + i * size));
    }
}

void add_part(const Frame& frame, const wire::ResultPart& part, Answer& answer) {
    check_reply(!answer.explanation, "an explanation comes last");
    answer.count += part.count();
    if (const auto* rows = part.output_as_Rows()) {
        add_rows(frame, *rows, answer);
    } else if (const auto* skipped = part.output_as_Skipped()) {
        check_reply(answer.count == 0, "skipped targets come first");
        for (const auto* skip : elements(skipped->targets())) {
            answer.skipped.push_back({{skip->handle().slot(), skip->handle().generation()},
                                      skip->index(),
                                      static_cast<ErrorCode>(skip->code())});
        }
    } else if (const auto* descriptions = part.output_as_Descriptions()) {
        for (const auto* table : elements(descriptions->components())) {
            answer.descriptions.push_back(decode_description(*table).value());
        }
    } else if (const auto* digest = part.output_as_Digest()) {
        answer.hash = view(digest->hash());
    } else if (const auto* groups = part.output_as_Groups()) {
        answer.groups.resize(elements(groups->columns()).size());
        for (std::size_t i = 0; const auto* column : elements(groups->columns())) {
            add_groups(*column, part.count(), answer.groups[i++]);
        }
    } else if (const auto* explanation = part.output_as_Explanation()) {
        answer.explanation = {{}, explanation->visited(), explanation->matched()};
        for (const auto* step : elements(explanation->steps())) {
            answer.explanation->steps.push_back(step->str());
        }
    }
}

}  // namespace

std::string Explanation::index_step() const {
    return steps.size() > 1 && steps[1].find(" index of ") != std::string::npos ? steps[1] : "";
}

std::vector<Entity> Answer::entities() const {
    std::vector<Entity> result(rows.size());
    std::ranges::transform(rows, result.begin(), &Row::entity);
    return result;
}

Reply decode(std::span<const Frame> frames) {
    check_reply(!frames.empty(), "it has a frame");
    Reply reply;
    for (const Frame& frame : frames) {
        const auto* body = frame.verify().value()->body_as_Reply();
        check_reply(body != nullptr, "each frame is a Reply");
        check_reply(body->more() == (&frame != &frames.back()),
                    "all but the last frame have `more`");
        check_reply(&frame == &frames.front() ||
                        (body->number() == reply.number && body->sequence() == reply.sequence),
                    "all frames have one number and one sequence");
        reply.number = body->number();
        reply.sequence = body->sequence();
        reply.recalled = body->recalled();
        if (const auto* error = body->error()) {
            check_reply(frames.size() == 1 && elements(body->results()).size() == 0,
                        "a refusal has no results");
            reply.error = {static_cast<ErrorCode>(error->code()),
                           std::string(view(error->message()))};
            if (error->command() >= 0) {
                reply.error->command = error->command();
            }
        }
        for (const auto* part : elements(body->results())) {
            if (part->command() == reply.answers.size() ||
                (reply.recalled && part->command() > reply.answers.size())) {
                reply.answers.resize(part->command() + 1);
            }
            check_reply(part->command() + 1 == reply.answers.size(), "parts come in order");
            add_part(frame, *part, reply.answers.back());
        }
    }
    return reply;
}

}  // namespace ecsd::model
