#include "commands/restore/stored_report.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/protocol_limits.hpp"
#include "wire/restoration_codec.hpp"

namespace ecsd::commands {

void write_report(ReplyWriter& reply, const Restoration& report) {
    using enum RestoredEntity::Outcome;
    flatbuffers::FlatBufferBuilder measure;
    encode_restoration(measure, report);
    const auto count = std::ranges::count_if(report.entities, [](const RestoredEntity& entity) {
        return entity.outcome == reverted || entity.outcome == revived;
    });
    reply.add(count, encode_restoration(reply.prepare(measure.GetSize()).builder(), report));
}

void store_report(records::ByteWriter& out, const Restoration& report) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_restoration(builder, report));
    out.blob(std::as_bytes(std::span{builder.GetBufferPointer(), builder.GetSize()}));
}

Restoration load_report(records::ByteReader& in) {
    const auto bytes = in.blob();
    // The allocator aligns the copy, as FlatBuffers needs.
    const std::vector copy(bytes.begin(), bytes.end());
    const auto* const data = reinterpret_cast<const std::uint8_t*>(copy.data());
    if (copy.empty() || copy.size() > max_frame_bytes ||
        !flatbuffers::Verifier(data, copy.size()).VerifyBuffer<wire::Restoration>(nullptr)) {
        in.fail();
        return {};
    }
    return decode_restoration(*flatbuffers::GetRoot<wire::Restoration>(data));
}

}  // namespace ecsd::commands
