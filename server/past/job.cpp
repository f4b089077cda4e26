#include "past/job.hpp"

#include "base/failure.hpp"
#include "commands/restore/past_family.hpp"
#include "replay/family_reader.hpp"

namespace ecsd::past {

Result<std::vector<std::byte>> run_job(const replay::Recording& recording,
                                       std::span<const std::byte> question) {
    const auto family = replay::read_family(recording, commands::FamilyQuestion::decode(question));
    ECSD_TRY(family);
    return family->encode();
}

}  // namespace ecsd::past
