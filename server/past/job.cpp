#include "past/job.hpp"

#include "base/failure.hpp"

namespace ecsd::past {

Result<std::vector<std::byte>> run_job(const replay::Recording& /*recording*/,
                                       std::span<const std::byte> /*question*/) {
    return failure(ErrorCode::unsupported_feature, "a reader knows no such job");
}

}  // namespace ecsd::past
