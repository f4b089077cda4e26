#include "wire/write_table.hpp"

#include <cstdint>
#include <memory_resource>
#include <string>
#include <tuple>
#include <vector>

#include "schema/refusals.hpp"
#include "support/random.hpp"
#include "wire/frame.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::write_table_test {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

/// Builds a reply of random values, some absent, and writes each table in the chosen way.
Frame random_reply(std::uint64_t seed, bool is_written) {
    test::Random random(seed);
    FrameBuilder frame(std::pmr::get_default_resource());
    FlatBufferBuilder& builder = frame.builder();
    const auto number = [&] { return random.one_in(3) ? 0 : random.bits(); };
    // Texts of any length leave the builder at every alignment.
    const auto text = [&] {
        return random.one_in(3) ? 0 : builder.CreateString(std::string(random.below(20U), 'x'));
    };
    std::vector<Offset<wire::ResultPart>> parts;
    for (auto left = random.below(40); left > 0; --left) {
        const wire::ComponentRef ref{static_cast<std::uint32_t>(number()), 7};
        const auto* component = random.one_in(3) ? nullptr : &ref;
        const auto field = text();
        const bool uniform = random.one_in(2);
        const auto column =
            is_written ? write_table<wire::CreateColumn>(builder, component, 0U, field, uniform)
                       : wire::CreateColumn(builder, component, 0, field, uniform);
        const auto columns = builder.CreateVector(&column, 1);
        const auto rows = is_written ? write_table<wire::CreateRows>(builder, 0U, columns)
                                     : wire::CreateRows(builder, 0, columns);
        text();
        const auto command = static_cast<std::uint32_t>(number());
        const auto count = number();
        parts.push_back(is_written ? write_table<wire::CreateResultPart>(
                                         builder, command, count, wire::Output::Rows, rows.Union())
                                   : wire::CreateResultPart(builder, command, count,
                                                            wire::Output::Rows, rows.Union()));
    }
    const auto results = builder.CreateVector(parts);
    const auto request = number();
    const auto sequence = number();
    return frame.finish(is_written
                            ? write_table<wire::CreateReply>(builder, request, sequence, results)
                            : wire::CreateReply(builder, request, sequence, results));
}

auto contents_of(const wire::Reply& reply) {
    return std::tuple{reply.number(), reply.sequence(),         reply.results()->size(),
                      reply.more(),   reply.error() != nullptr, reply.recalled()};
}

auto contents_of(const wire::ResultPart& part) {
    const wire::Rows& rows = *part.output_as_Rows();
    const wire::Column& column = *rows.columns()->Get(0);
    const auto* ref = column.component();
    return std::tuple{part.command(),
                      part.count(),
                      rows.handles() != nullptr,
                      ref != nullptr,
                      ref != nullptr ? std::uint64_t{ref->id()} + ref->revision() : 0,
                      column.field() != nullptr,
                      view(column.field()),
                      column.uniform(),
                      column.data() != nullptr,
                      column.sizes() != nullptr};
}

TEST_CASE("a written table is valid and reads as one that the builder made") {
    for (std::uint64_t seed = 1; seed <= 100; ++seed) {
        CAPTURE(seed);
        const Frame written = random_reply(seed, true);
        const Frame built = random_reply(seed, false);
        const wire::Reply& ours = *written.verify().value()->body_as_Reply();
        const wire::Reply& theirs = *built.verify().value()->body_as_Reply();
        REQUIRE(contents_of(ours) == contents_of(theirs));
        for (flatbuffers::uoffset_t i = 0; i < ours.results()->size(); ++i) {
            REQUIRE(contents_of(*ours.results()->Get(i)) == contents_of(*theirs.results()->Get(i)));
        }
    }
}

}  // namespace ecsd::write_table_test
