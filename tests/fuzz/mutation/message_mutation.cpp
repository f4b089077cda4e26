#include "fuzz/mutation/message_mutation.hpp"

#include <algorithm>

#include "fuzz/mutation/mutation.hpp"

namespace ecsd::fuzz {
namespace {

void collect_slots(Tree& tree, std::vector<Slot*>& slots) {
    for (Slot& slot : tree.slots) {
        slots.push_back(&slot);
        for (Tree& table : slot.tables) {
            collect_slots(table, slots);
        }
    }
}

/// Gives it a value of the right shape, in which all is zero or absent.
void fill_slot(Slot& slot, Random& random) {
    slot = {slot.field, true};
    if (slot.type() == reflection::Union) {
        slot.bytes.assign(1, random.below<char>(static_cast<char>(wire::Action::MAX) + 2));
    }
    if (const auto* type = slot.table_type()) {
        slot.tables.push_back(Tree::empty(type));
    } else if (slot.holds_strings()) {
        slot.strings.emplace_back();
    } else if (slot.type() != reflection::Union && slot.type() != reflection::String) {
        slot.bytes.resize(slot.element_bytes());
    }
}

void mutate_elements(Slot& slot, Random& random) {
    const auto stride = slot.element_bytes();
    if (slot.is_vector() && random.one_in(3)) {
        const auto step = stride == 1 ? std::size_t{1} << random.below(6U) : stride;
        const auto place = random.below(slot.bytes.size() / step + 1) * step;
        if (random.one_in(2)) {
            slot.bytes.erase(place, step);
        } else {
            slot.bytes.insert(place, (slot.bytes.substr(place) + std::string(step, 0)), 0, step);
        }
    } else if (slot.is_vector() && stride == 1) {
        mutate_bytes(slot.bytes, random);
    } else {
        // Structs hold numbers of 4 or 8 bytes.
        mutate_number(slot.bytes, stride > 4 && random.one_in(2) ? 4 : stride, random);
    }
}

void mutate_slot(Slot& slot, const Slot& donor, Random& random) {
    if (donor.is_present && random.one_in(slot.is_present ? 4 : 2)) {
        slot = donor;
        return;
    }
    if (!slot.is_present || random.one_in(16)) {
        fill_slot(slot, random);
    } else if (random.one_in(10)) {
        slot = {slot.field};
        return;
    }
    if (slot.type() == reflection::String) {
        mutate_text(slot.bytes, {donor.bytes}, random);
    } else if (slot.holds_strings()) {
        mutate_list(slot.strings, donor.strings, random);
    } else if (slot.is_vector() && slot.table_type() != nullptr) {
        mutate_list(slot.tables, donor.tables, random);
    } else if (slot.type() != reflection::Union && slot.table_type() == nullptr) {
        mutate_elements(slot, random);
    }
}

void mutate_frame(std::string& frame, const Inputs& donors, Random& random) {
    if (auto tree = Tree::of_frame(frame)) {
        do {
            mutate_tree(*tree, *Tree::of_frame(random.pick(donors)), random);
        } while (random.one_in(4));
        frame = tree->encode();
    }
}

}  // namespace

void mutate_tree(Tree& tree, Tree donor, Random& random) {
    std::vector<Slot*> slots;
    collect_slots(tree, slots);
    Slot* slot = random.pick(slots);
    // Most fields are absent.
    slot = slot->is_present ? slot : random.pick(slots);

    std::vector<Slot*> offers;
    collect_slots(donor, offers);
    std::erase_if(offers, [&](const Slot* offer) { return offer->field != slot->field; });
    mutate_slot(*slot, offers.empty() ? Slot{} : *random.pick(offers), random);
}

void mutate_frames(std::string& stream, const Inputs& seeds, Random& random) {
    auto frames = split_frames(stream);
    const auto donors = split_frames(random.pick(seeds));
    if (frames.empty() || random.one_in(10)) {
        mutate_list(frames, donors, random);
    } else if (random.one_in(12)) {
        mutate_bytes(frames[random.below(frames.size())], random);
    } else {
        // Several at once, since a run costs more to set up than a frame does.
        for (auto left = 1 + random.below(frames.size() / 2 + 1); left > 0; --left) {
            // The later of two, since a fault in a greeting ends the conversation.
            const auto place = random.below(frames.size());
            mutate_frame(frames[std::max(place, random.below(frames.size()))], donors, random);
        }
    }
    stream.clear();
    for (const auto& frame : frames) {
        stream += frame;
    }
}

}  // namespace ecsd::fuzz
