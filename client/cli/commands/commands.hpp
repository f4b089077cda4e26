#pragma once

#include <string_view>

#include <ecsd/result.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/terminal/output.hpp"

// Each gets as many operands as `commands()` allows it.
namespace ecsd::cli {

Result<void> run_define(const Arguments& arguments, Output& output);
Result<void> run_undefine(const Arguments& arguments, Output& output);
Result<void> run_describe(const Arguments& arguments, Output& output);

Result<void> run_spawn(const Arguments& arguments, Output& output);
Result<void> run_set(const Arguments& arguments, Output& output);
Result<void> run_update(const Arguments& arguments, Output& output);
Result<void> run_remove(const Arguments& arguments, Output& output);
Result<void> run_rename(const Arguments& arguments, Output& output);
Result<void> run_despawn(const Arguments& arguments, Output& output);

Result<void> run_push(const Arguments& arguments, Output& output);
Result<void> run_pop(const Arguments& arguments, Output& output);
Result<void> run_insert(const Arguments& arguments, Output& output);
Result<void> run_erase(const Arguments& arguments, Output& output);
Result<void> run_trim(const Arguments& arguments, Output& output);
Result<void> run_clear(const Arguments& arguments, Output& output);

Result<void> run_ttl(const Arguments& arguments, Output& output);

Result<void> run_get(const Arguments& arguments, Output& output);
Result<void> run_get_for_flatc(const Arguments& arguments, Output& output);
Result<void> run_query(const Arguments& arguments, Output& output);
Result<void> run_aggregate(const Arguments& arguments, Output& output);
Result<void> run_tree(const Arguments& arguments, Output& output);
Result<void> run_watch(const Arguments& arguments, Output& output);
Result<void> run_export(const Arguments& arguments, Output& output);

Result<void> run_import(const Arguments& arguments, Output& output);

Result<void> run_log(const Arguments& arguments, Output& output);
Result<void> run_ping(const Arguments& arguments, Output& output);
Result<void> run_stats(const Arguments& arguments, Output& output);
Result<void> run_metrics(const Arguments& arguments, Output& output);
Result<void> run_hash(const Arguments& arguments, Output& output);
Result<void> run_position(const Arguments& arguments, Output& output);
Result<void> run_ui(const Arguments& arguments, Output& output);

Result<void> run_cluster(const Arguments& arguments, Output& output);
Result<void> run_handover(const Arguments& arguments, Output& output);
Result<void> run_recover(const Arguments& arguments, Output& output);

Result<void> run_snapshot(const Arguments& arguments, Output& output);
Result<void> run_mark(const Arguments& arguments, Output& output);
Result<void> run_unmark(const Arguments& arguments, Output& output);
Result<void> run_restore(const Arguments& arguments, Output& output);
Result<void> run_backup(const Arguments& arguments, Output& output);
Result<void> run_seek(const Arguments& arguments, Output& output);
Result<void> run_step(const Arguments& arguments, Output& output);

Result<void> run_history(const Arguments& arguments, Output& output);
Result<void> run_journal(const Arguments& arguments, Output& output);
Result<void> run_diff(const Arguments& arguments, Output& output);
Result<void> run_find(const Arguments& arguments, Output& output);

Result<void> run_token(const Arguments& arguments, Output& output);
Result<void> run_completion(const Arguments& arguments, Output& output);

/// `ecsctl __complete BEFORE AFTER`, which the scripts in completion/ run with the text on either
/// side of the cursor. It prints `files`, `folders`, or `words` and then `Offers::lines`. If the
/// server takes too long, it ends the program with no output.
void complete_line(std::string_view before, std::string_view after, Output& output);

}  // namespace ecsd::cli
