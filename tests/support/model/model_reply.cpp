#include "model_reply.hpp"

#include <algorithm>
#include <stdexcept>

#include "description_codec.hpp"
#include "wire_view.hpp"

namespace ecsd::model {
namespace {

void check_reply(bool holds, const char* promise) {
    if (!holds) {
        throw std::runtime_error(std::string("a reply breaks the promise that ") + promise);
    }
}

void add_column(const Frame& frame, const wire::Column& column, std::span<Row> rows) {
    const auto& data = elements(column.data());
    const auto present = view(column.present());
    check_reply(column.component() != nullptr, "a column names its component");
    check_reply(data.size() % rows.size() == 0, "a column has a value for each row");
    check_reply(present.empty() || present.size() == rows.size(),
                "`present` has a byte for each row");
    check_reply(data.size() == 0 ||
                    (view(column.data()).data() - frame.bytes().data()) % frame_alignment == 0,
                "a column's data is aligned");
    const auto size = data.size() / rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::span bytes{data.data() + i * size, size};
        if (present.empty() || present[i] != std::byte{0}) {
            rows[i].values[column.component()->id()].assign(bytes.begin(), bytes.end());
        } else {
            check_reply(std::ranges::all_of(bytes, [](auto byte) { return byte == 0; }),
                        "an absent value is zeros");
        }
    }
}

void add_rows(const Frame& frame, const wire::Rows& part, Answer& answer) {
    const auto handles = view(part.handles());
    const auto names = StringsView::of(part.names()).value();
    check_reply(!handles.empty(), "no rows means no output");
    check_reply(names.size() == 0 || names.size() == handles.size(), "each row has a name");
    for (std::size_t i = 0; i < handles.size(); ++i) {
        answer.rows.push_back({handles[i], std::string(names.size() == 0 ? "" : names[i])});
    }
    for (const auto* column : elements(part.columns())) {
        add_column(frame, *column, std::span{answer.rows}.last(handles.size()));
    }
}

void add_part(const Frame& frame, const wire::Result& part, Answer& answer) {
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
    }
}

}  // namespace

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
            if (part->command() == reply.answers.size()) {
                reply.answers.emplace_back();
            }
            check_reply(part->command() + 1 == reply.answers.size(), "parts come in order");
            add_part(frame, *part, reply.answers.back());
        }
    }
    return reply;
}

}  // namespace ecsd::model
