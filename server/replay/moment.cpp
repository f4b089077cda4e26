#include "replay/moment.hpp"

#include <algorithm>
#include <vector>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"

namespace ecsd::replay {
namespace {

bool is_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Result<Sequence> find_number(const Recording& recording, std::string_view text) {
    std::uint64_t value = 0;
    if (!parse_whole(text, value)) {
        return failure(ErrorCode::invalid_argument, "{} is too large for a sequence number; {}",
                       in_quotes(text), recording.describe_reach());
    }
    ECSD_TRY(recording.check_reachable(Sequence{value}));
    return Sequence{value};
}

Result<Sequence> find_label(const Recording& recording, std::string_view label) {
    if (const auto* mark = recording.last_ledger().find_mark(label)) {
        if (const auto reachable = recording.check_reachable(mark->sequence); !reachable) {
            return failure(reachable.error().code, "the mark {} was not kept, and {}",
                           in_quotes(mark->label), reachable.error().message);
        }
        return mark->sequence;
    }
    if (const auto& damage = recording.damage()) {
        return failure(damage->code, "no mark has the label {} before the damage: {}",
                       in_quotes(label), damage->message);
    }
    std::vector<std::string_view> labels;
    for (const auto& mark : recording.marks()) {
        labels.emplace_back(mark.label);
    }
    const bool may_be_pruned = recording.is_pruned() && recording.oldest().index > 0;
    return failure(ErrorCode::invalid_argument, "no mark has the label {} ({}{}).{}",
                   in_quotes(label),
                   labels.empty() ? "there are no marks" : "the labels: " + name_list(labels),
                   may_be_pruned ? "; one that was not kept goes with pruned history" : "",
                   suggestion(label, labels));
}

Result<Sequence> find_flag(const Recording& recording, std::string_view flag,
                           const std::optional<std::string>& text, Sequence otherwise) {
    auto found = text ? find_moment(recording, *text) : otherwise;
    return found ? found : at_place(flag, found.error());
}

}  // namespace

WallTime now() {
    return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

std::optional<std::chrono::microseconds> duration_in(std::string_view text) {
    const auto duration = parse_duration(text);
    return duration && has_time_unit(text) ? std::optional{*duration} : std::nullopt;
}

std::optional<WallTime> time_in(std::string_view text) {
    if (const auto ago = duration_in(text)) {
        return now() - *ago;
    }
    const auto time = from_rfc_3339(text);
    return time ? std::optional{*time} : std::nullopt;
}

Result<Sequence> find_moment(const Recording& recording, std::string_view text) {
    if (is_digits(text)) {
        return find_number(recording, text);
    }
    if (journal::check_label(text)) {
        return find_label(recording, text);
    }
    if (const auto time = time_in(text)) {
        return find_moment(recording, *time);
    }
    if (text.size() > 4 && is_digits(text.substr(0, 4)) && text[4] == '-') {
        return from_rfc_3339(text).error();
    }
    return failure(ErrorCode::invalid_argument,
                   "{} is not a moment: give a sequence number, a mark's label, a time such as "
                   "2026-03-01T14:05:09Z, or how long ago, such as 1h30m",
                   in_quotes(text));
}

// The clock may have been set back, so a later time does not end the search.
Result<Sequence> find_moment(const Recording& recording, WallTime time) {
    const Base& oldest = recording.oldest();
    std::optional<Sequence> found;
    for (const Base& base : recording.bases()) {
        if (base.index >= oldest.index && base.time <= time) {
            found = base.sequence;
        }
    }
    if (!found && !recording.is_pruned()) {
        found = Sequence{};
    }
    const auto search = recording.search_time(found.value_or(oldest.sequence), time);
    if (!search.ends_later) {
        ECSD_TRY(search.read);
    }
    if (search.found || found) {
        return search.found ? *search.found : *found;
    }
    // The world stood still from a kept moment's last record until it was marked.
    for (const auto& mark : recording.marks()) {
        const auto bases = recording.bases();
        const auto base = std::ranges::find(bases, mark.sequence, &Base::sequence);
        if (base != bases.end() && base->time <= time && time <= mark.time) {
            return mark.sequence;
        }
    }
    return failure(ErrorCode::history_lost, "{} is {}: the journal starts at {}; {}",
                   to_rfc_3339(time), recording.describe_loss(), to_rfc_3339(oldest.time),
                   recording.describe_reach());
}

Result<Period> find_period(const Recording& recording, const std::optional<std::string>& since,
                           const std::optional<std::string>& until) {
    const auto oldest = recording.oldest().sequence;
    const auto last = find_flag(recording, "--until", until, recording.end());
    ECSD_TRY(last);
    const auto first = find_flag(recording, "--since", since, std::min(oldest, *last));
    ECSD_TRY(first);
    if (*first > *last) {
        return failure(ErrorCode::invalid_argument,
                       "--since is sequence {}, which comes after --until, sequence {}",
                       number(*first), number(*last));
    }
    if (*first < *last && *first < oldest) {
        return failure(ErrorCode::history_lost, "--since: what came after sequence {} is {}; {}",
                       number(*first), recording.describe_loss(), recording.describe_reach());
    }
    return Period{*first, *last};
}

}  // namespace ecsd::replay
