#include <chrono>

#include <asio.hpp>
#include <fmt/format.h>
#include <game_generated.h>
#include <protocol_generated.h>

#include <ecsd/client.hpp>

int main() {
    flatbuffers::FlatBufferBuilder builder;
    const auto hello = ecsd::wire::CreateHelloDirect(builder, 1, "rival");
    ecsd::wire::FinishMessageBuffer(
        builder, ecsd::wire::CreateMessage(builder, ecsd::wire::Body::Hello, hello.Union()));
    flatbuffers::Verifier verifier(builder.GetBufferPointer(), builder.GetSize());
    const bool verified = ecsd::wire::VerifyMessageBuffer(verifier);

    asio::io_context io;
    const asio::ip::tcp::acceptor lobby(io, {asio::ip::address_v4::loopback(), 0});
    asio::ip::tcp::socket player(io);
    player.async_connect(lobby.local_endpoint(), [&](const asio::error_code& error) {
        auto world = ecsd::connect({.name = "rival"}).value();
        const auto hero = world.spawn(game::Health{3, 9}).value();
        fmt::print("{} {} {}\n", verified, !error, world.get<game::Health>(hero).value().max());
    });
    io.run_for(std::chrono::minutes(1));
}
