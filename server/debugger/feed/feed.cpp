#include "debugger/feed/feed.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "base/failure.hpp"
#include "debugger/feed/journal_tail.hpp"
#include "debugger/searches/journal_listing.hpp"

namespace ecsd::debugger {
namespace {

/// Holds each event back until the next, so that the last of a record can be given its position.
class Stamper final : public events::Sink {
public:
    explicit Stamper(events::Sink& sink) : sink_(sink) {}

    void take(events::Event event) override {
        if (held_) {
            sink_.take(std::move(*held_));
        }
        held_ = std::move(event);
    }

    void end_record(WorldPosition position) {
        if (held_) {
            held_->position = position;
            sink_.take(*std::exchange(held_, {}));
        }
    }

    void flush() override { sink_.flush(); }
    bool is_open() const override { return sink_.is_open(); }

private:
    events::Sink& sink_;
    std::optional<events::Event> held_;
};

/// The position just after a change, and before any start of the server that followed it.
WorldPosition position_after(const journal::Ledger& ledger, Sequence sequence) {
    WorldPosition position{ledger.epochs.empty() ? 0 : ledger.epochs.front().id, sequence};
    for (const auto& epoch : ledger.epochs) {
        position.epoch = epoch.start < sequence ? epoch.id : position.epoch;
    }
    return position;
}

/// A name may be given to its first entity while the feed runs.
Result<std::set<Entity>> entities_so_far(const Survey& survey, const Search& search) {
    auto entities = search.entity ? survey.entities(*search.entity) : std::set<Entity>{};
    const bool is_to_come = !entities && entities.error().code == ErrorCode::unknown_name;
    return is_to_come ? std::set<Entity>{} : entities;
}

/// A feed that resumes may ask for a component by a name that it has lost since the feed began.
Result<std::optional<Lineage>> lineage_so_far(const Survey& survey, const Inquiry& inquiry) {
    auto lineage = survey.lineage(inquiry.search.component);
    if (lineage || inquiry.search.since) {
        return lineage;
    }
    const auto everything = Excerpt::open(inquiry);
    ECSD_TRY(everything);
    return Survey(**everything, std::nullopt).lineage(inquiry.search.component);
}

/// It lists what the journal has, as `run_journal` does, and then each new record. When one of
/// those changes what the filters mean, or what the token may see, it begins again from there, with
/// a new survey.
class Feed {
public:
    Feed(Search search, const SearchHost& host, events::Sink& sink)
        : search_(std::move(search)), host_(host), sink_(sink), stamper_(sink) {}

    Result<void> run() {
        while (true) {
            ECSD_TRY(catch_up());
            const auto goes_on = follow();
            ECSD_TRY(goes_on);
            if (!*goes_on) {
                return {};
            }
            search_.since.reset();
            search_.resume = position_;
        }
    }

private:
    /// Nothing if `--since` is to say.
    Result<std::optional<Sequence>> choose_start(const replay::Recording& recording) {
        const journal::Ledger& ledger = recording.last_ledger();
        if (search_.since) {
            return std::optional<Sequence>{};
        }
        if (!search_.resume) {
            index_ = host_.asked_index;
        } else if (!ledger.includes(*search_.resume)) {
            return failure(ErrorCode::history_lost,
                           "the position {} is not in this world's history",
                           to_string(*search_.resume));
        }
        const Sequence start = search_.resume ? search_.resume->sequence : host_.asked;
        if (start < std::max(recording.oldest().sequence, host_.earliest)) {
            return left_behind(start);
        }
        return std::optional{std::min(start, recording.end())};
    }

    Result<Listing::Filters> survey_filters(const Inquiry& inquiry, const Excerpt& excerpt) const {
        if (!search_.entity && !search_.component) {
            return Listing::Filters{};
        }
        const Survey survey(excerpt, search_.entity);
        auto only = lineage_so_far(survey, inquiry);
        ECSD_TRY(only);
        auto entities = entities_so_far(survey, search_);
        ECSD_TRY(entities);
        return Listing::Filters{std::move(*only), std::move(*entities)};
    }

    /// The world and the files that this needs are let go of when it returns.
    Result<void> catch_up() {
        const auto recording = host_.open(notes_to(sink_));
        ECSD_TRY(recording);
        const auto chosen = choose_start(*recording);
        ECSD_TRY(chosen);
        const Inquiry inquiry{search_, *recording, host_.earliest, host_.rights};
        const auto opened = Excerpt::open(inquiry, *chosen);
        ECSD_TRY(opened);
        const Excerpt& excerpt = **opened;
        warn_if_cut(excerpt, search_.entity);
        auto filters = survey_filters(inquiry, excerpt);
        ECSD_TRY(filters);
        listing_.emplace(search_, excerpt, stamper_, std::move(*filters));

        const journal::Ledger& ledger = recording->last_ledger();
        const Sequence start = excerpt.start();
        const bool starts_now = !search_.since && !search_.resume;
        position_ = search_.resume.value_or(
            position_after(ledger, starts_now ? Sequence{number(start) + 1} : start));
        position_.sequence = start;
        report();
        // Several starts of the server may follow one change, and the position may be past some.
        bool is_before_epoch =
            search_.resume && std::ranges::any_of(ledger.epochs, [&](const auto& epoch) {
                return epoch.id == position_.epoch && epoch.start == start;
            });
        const auto visit = [&](const journal::Record& record) -> Result<bool> {
            if (record.sequence == start && (is_before_epoch || record.index <= index_)) {
                is_before_epoch = is_before_epoch && epoch_in(record) != position_.epoch;
                return true;
            }
            ECSD_TRY(list(record));
            return sink_.is_open();
        };
        ECSD_TRY(excerpt.read(visit, listing_->interest()));
        position_ = ledger.position();
        index_ = ledger.index;
        return {};
    }

    /// False once the feed is to end, and true if it needs a new survey.
    Result<bool> follow() {
        JournalTail tail(host_.open_files, index_, position_.sequence);
        while (sink_.is_open()) {
            report();
            const auto committed = host_.wait_beyond(index_);
            if (!committed) {
                break;
            }
            while (index_ < *committed && sink_.is_open()) {
                const auto record = tail.next();
                ECSD_TRY(record);
                auto is_news = listing_->needs_survey(*record);
                if (!is_news || *is_news) {
                    return is_news;
                }
                ECSD_TRY(list(*record));
                index_ = record->index;
            }
        }
        return false;
    }

    static std::optional<std::uint64_t> epoch_in(const journal::Record& record) {
        if (record.kind != journal::RecordKind::epoch) {
            return std::nullopt;
        }
        records::ByteReader in(record.payload);
        return journal::EpochRecord::read(in).epoch;
    }

    Result<void> list(const journal::Record& record) {
        ECSD_TRY(listing_->list(record));
        position_ = {epoch_in(record).value_or(position_.epoch), record.sequence};
        stamper_.end_record(position_);
        return {};
    }

    void report() {
        sink_.reach(position_);
        sink_.flush();
    }

    Search search_;
    const SearchHost& host_;
    events::Sink& sink_;
    Stamper stamper_;
    std::optional<Listing> listing_;
    WorldPosition position_;
    /// Of the last record that the client has been told of, or that came before the feed began.
    std::uint64_t index_ = 0;
};

}  // namespace

Result<void> run_feed(const Search& search, const SearchHost& host, events::Sink& sink) {
    return Feed(search, host, sink).run();
}

}  // namespace ecsd::debugger
