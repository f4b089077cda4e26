#include "journal/upkeep/chore.hpp"

#include <memory>
#include <utility>

namespace ecsd::journal {

void do_chore(const Environment& environment, Appender& appender, std::function<void(Disk&)> work,
              Done done) {
    const auto is_fatal = std::make_shared<bool>();
    environment.scheduler.post(
        Scheduler::Lane::chores,
        [&disk = environment.disk, is_fatal, work = std::move(work)]() -> Result<void> {
            try {
                work(disk);
                return {};
            } catch (const SyncError& error) {
                *is_fatal = true;
                return error.error();
            } catch (const DiskError& error) {
                return error.error();
            }
        },
        [&environment, &appender, is_fatal, done = std::move(done)](const Result<void>& result) {
            if (*is_fatal) {
                appender.fail(result.error());
            }
            if (done) {
                done(result);
            } else if (!result) {
                environment.log.write(log::Level::error, result.error().message);
            }
        });
}

}  // namespace ecsd::journal
