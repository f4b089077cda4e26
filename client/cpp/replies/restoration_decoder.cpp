// The part of OutputDecoder that reads a restore's report.

#include "base/failure.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "wire/restoration_codec.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {

Result<void> OutputDecoder::decode(const wire::Restoration& restoration, Restoration& into) {
    const auto weigh = [&](const flatbuffers::String* text) {
        spend(sizeof(flatbuffers::uoffset_t) + view(text).size());
    };
    for (const auto* entity : elements(restoration.entities())) {
        weigh(entity->name());
        for (const auto* holder : elements(entity->holders())) {
            weigh(holder->name());
        }
        for (const auto* components : {entity->changed(), entity->removed()}) {
            for (const auto* component : elements(components)) {
                weigh(component);
            }
        }
        ECSD_TRY(within_budget());
    }
    for (const auto* remark : elements(restoration.remarks())) {
        weigh(remark->component());
        weigh(remark->text());
    }
    ECSD_TRY(within_budget());
    into = decode_restoration(restoration);
    return {};
}

}  // namespace ecsd::detail
