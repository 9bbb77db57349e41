# A dedicated server of the sample game. From the repository's root:
#   docker build -f docs/deploy/Dockerfile -t playset-server .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo run --locked --release --no-default-features --features arena -- dist /game

FROM debian:bookworm-slim
RUN useradd --create-home --uid 1000 playset
COPY --from=build --chown=playset /game /game
USER 1000
WORKDIR /game
EXPOSE 7777/udp
# Arguments replace CMD, so they start with the experience. They need --key FILE with --public ADDR or --agones,
# or else --insecure:
#   docker run -p 7777:7777/udp playset-server elimination --insecure
ENTRYPOINT ["/game/playset", "serve", "--listen", "0.0.0.0:7777"]
CMD ["elimination"]
