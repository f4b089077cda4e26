#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/import/references.hpp"
#include "cli/upsert/changes.hpp"
#include "support/daemon/daemon.hpp"
#include "support/daemon/process.hpp"
#include "types/catalog.hpp"

namespace ecsd::test {

/// An entity's values in JSON, by the columns of a sheet. A tag that it has is `true`, and its name
/// and time to live are `@name` and `@ttl`, which is only ever `some`.
using Cells = std::map<std::string, std::string>;
using Contents = std::map<Entity, Cells>;

/// A line of a JSON file.
inline std::string row(const std::string& name, const std::string& components) {
    return R"({"name":")" + name + R"(","components":{)" + components + "}}\n";
}

struct UpsertFlags {
    std::string key{};
    cli::Dangling dangling = cli::Dangling::refuse;
    bool is_same_world = false;
    bool dry_run = false;
    bool is_sheet = false;
    bool is_verbatim = false;
    /// Runs between each read of the world and the commit that follows it.
    std::function<void()> meanwhile = [] {};
    /// In place of the shop's own.
    Client* client = nullptr;
};

struct UpsertReport {
    /// `added changed unchanged`, or a refusal's code and message.
    std::string outcome;
    std::optional<ErrorCode> refusal{};
    /// Each is `entity field old new`, or `new` and a name.
    std::vector<std::string> differences{};
    cli::UpsertCounts counts{};
    int tries = 0;
};

/// A real daemon with every kind of component, into which upserts run within the test's process.
class Shop {
public:
    explicit Shop(const std::vector<std::string>& daemon_flags = {}, const std::string& token = {});

    UpsertReport report(const std::string& file, const UpsertFlags& flags = {});
    std::string upsert(const std::string& file, const UpsertFlags& flags = {}) {
        return report(file, flags).outcome;
    }
    /// Requires that it succeeds, and then that the same file again writes nothing.
    std::string settle(const std::string& file, const UpsertFlags& flags = {});
    /// Requires that a dry run and a real one are refused alike, and that neither writes.
    std::string refusal(const std::string& file, UpsertFlags flags = {});

    Contents contents();
    Entity handle_of(const std::string& name);
    Cells cells_of(const std::string& name) { return contents().at(handle_of(name)); }
    Sequence sequence();

    Client another_client(const std::string& token = {}) const;
    /// The output of a run of ecsctl that must succeed.
    std::string ecsctl(const std::vector<std::string>& arguments) const;

private:
    std::string token_;
    Daemon daemon_;
    TemporaryDirectory folder_;

public:
    Client client;
    Catalog catalog;
};

}  // namespace ecsd::test
