#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>

namespace ecsd::cli {

/// What the command line said. Each command reads only the flags that it declares. A flag never
/// takes empty text, so an empty string means that it was not given.
struct Arguments {
    std::vector<std::string> operands;

    std::string server;
    std::string token_file;
    /// From that file or the environment, once `read_token` has run.
    std::string token;
    std::string tls_ca;
    bool tls_insecure = false;
    std::string client_name;
    std::string note;
    bool journal_all = false;
    std::optional<std::chrono::milliseconds> timeout;
    std::optional<WorldPosition> wait_for;
    bool json = false;
    bool help = false;
    bool version = false;

    std::vector<std::string> include_folders;
    bool migrate = false;
    bool allow_loss = false;
    bool dry_run = false;
    bool fbs = false;
    bool flatc = false;

    std::string name;
    std::string from_template;
    std::optional<std::chrono::microseconds> ttl;
    std::optional<std::uint64_t> how_many;
    std::string condition;
    bool skip = false;
    bool keep = false;
    /// Not `at`, since a restore needs a connection to the present.
    std::string restore_at;
    bool take_back = false;

    std::optional<std::uint64_t> keep_count;
    bool newest = false;
    std::optional<std::int64_t> index;

    /// Each entry is a list with commas.
    std::vector<std::string> with;
    std::vector<std::string> without;
    std::vector<std::string> show;
    std::string where;
    /// Each is `NAME=VALUE`.
    std::vector<std::string> typed_parameters;
    /// Those, once `read_parameter_flags` has run.
    Parameters parameters;
    std::string order_by;
    std::vector<std::string> by;
    std::string at;
    bool explain = false;
    bool count = false;
    std::optional<std::uint64_t> limit;
    std::optional<std::uint64_t> offset;

    bool last_values = false;
    std::optional<std::chrono::microseconds> interval;
    std::optional<WorldPosition> position;
    std::optional<std::uint64_t> updates;
    bool reads_parameters = false;

    /// The index of the flag's choice.
    struct Choice {
        std::optional<std::size_t> index;
    };

    Choice format;
    Choice dangling;
    bool copy = false;
    Choice import_format;
    Choice decimal;
    bool verbatim = false;
    bool same_world = false;
    bool upsert = false;
    std::string key;
    /// Each entry is a list with commas.
    std::vector<std::string> omit;

    bool follow = false;
    Choice level;
    std::optional<std::uint64_t> from;
    std::optional<std::uint64_t> tail;
    std::string write;

    std::string since;
    std::string until;
    std::optional<std::chrono::microseconds> every;
    std::string by_client;
    std::string by_token;
    std::string entity;
    std::string component;
    bool follows_journal = false;

    std::vector<std::string> listen;
    bool insecure = false;

    /// Each entry is a list with commas.
    std::vector<std::string> reads;
    std::vector<std::string> writes;
    std::vector<std::string> may;
};

}  // namespace ecsd::cli
