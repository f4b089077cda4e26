#pragma once

#include <ecsd/result.hpp>

#include "arguments.hpp"
#include "output.hpp"

// Each gets as many operands as `commands()` allows it.
namespace ecsd::cli {

Result<void> run_define(const Arguments& arguments, Output& output);
Result<void> run_undefine(const Arguments& arguments, Output& output);
Result<void> run_describe(const Arguments& arguments, Output& output);

Result<void> run_spawn(const Arguments& arguments, Output& output);
Result<void> run_set(const Arguments& arguments, Output& output);
Result<void> run_remove(const Arguments& arguments, Output& output);
Result<void> run_rename(const Arguments& arguments, Output& output);
Result<void> run_despawn(const Arguments& arguments, Output& output);

Result<void> run_push(const Arguments& arguments, Output& output);
Result<void> run_pop(const Arguments& arguments, Output& output);
Result<void> run_erase(const Arguments& arguments, Output& output);
Result<void> run_trim(const Arguments& arguments, Output& output);
Result<void> run_clear(const Arguments& arguments, Output& output);

Result<void> run_ttl(const Arguments& arguments, Output& output);

Result<void> run_get(const Arguments& arguments, Output& output);
Result<void> run_query(const Arguments& arguments, Output& output);
Result<void> run_watch(const Arguments& arguments, Output& output);
Result<void> run_export(const Arguments& arguments, Output& output);

Result<void> run_import(const Arguments& arguments, Output& output);

Result<void> run_log(const Arguments& arguments, Output& output);
Result<void> run_ping(const Arguments& arguments, Output& output);
Result<void> run_stats(const Arguments& arguments, Output& output);
Result<void> run_hash(const Arguments& arguments, Output& output);

Result<void> run_snapshot(const Arguments& arguments, Output& output);
Result<void> run_mark(const Arguments& arguments, Output& output);
Result<void> run_backup(const Arguments& arguments, Output& output);
Result<void> run_seek(const Arguments& arguments, Output& output);
Result<void> run_step(const Arguments& arguments, Output& output);

}  // namespace ecsd::cli
