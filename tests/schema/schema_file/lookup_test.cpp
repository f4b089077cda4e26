#include <cstddef>
#include <string>
#include <vector>

#include <flatbuffers/flatbuffers.h>
#include <market_generated.h>

#include <ecsd/client.hpp>

#include "schema_file/rehearsal.hpp"
#include "schema_file/schema_reader.hpp"
#include "support/catch.hpp"
#include "support/daemon/daemon.hpp"

namespace ecsd::test::lookup_test {

TEST_CASE("LookupByKey finds each element of a vector that a program wrote out of order") {
    const Daemon daemon;
    auto client = connect({.address = daemon.address()}).value();
    const auto declarations = cli::read_schema(TEST_SCHEMAS_DIR "/market.fbs").value();
    client.define(cli::rehearse({}, declarations).value().components).value();

    const std::vector<std::string> names{"wool", "salt", "yarn", "Zinc", "ale", "él", "corn"};
    const std::vector<market::Pitch> pitches{{256, 1}, {-1, 2}, {7, 3}, {0, 4}, {-300, 5}};
    flatbuffers::FlatBufferBuilder builder;
    std::vector<flatbuffers::Offset<market::Offer>> offers;
    offers.reserve(names.size());
    for (const auto& name : names) {
        offers.push_back(
            market::CreateOfferDirect(builder, name.c_str(), static_cast<int>(offers.size())));
    }
    const auto unsorted_offers = builder.CreateVector(offers);
    builder.Finish(
        market::CreateMarket(builder, unsorted_offers, builder.CreateVectorOfStructs(pitches)));
    const Entity town =
        client.spawn(Column::document(type<market::Market>, builder.GetBufferSpan())).value();

    const auto stored = client.get<Document<market::Market>>(town).value();
    for (const auto& name : names) {
        const auto* offer = stored->offers()->LookupByKey(name.c_str());
        REQUIRE(offer != nullptr);
        CHECK(names.at(static_cast<std::size_t>(offer->cost())) == name);
    }
    for (const auto& given : pitches) {
        const auto* pitch = stored->pitches()->LookupByKey(given.number());
        REQUIRE(pitch != nullptr);
        CHECK(pitch->rent() == given.rent());
    }
}

}  // namespace ecsd::test::lookup_test
