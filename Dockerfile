FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/sorrel ./cmd/sorrel \
	&& ln -s sorrel /out/redis-server \
	&& cp packaging/docker/docker-entrypoint /out/

FROM alpine:3.22
# 999 is the user of the redis image, so that its volumes can be taken over.
RUN addgroup -S -g 1000 sorrel \
	&& adduser -S -H -u 999 -G sorrel sorrel \
	&& install -d -o sorrel -g sorrel /data
COPY --from=build /out/ /usr/local/bin/
USER 999:1000
WORKDIR /data
VOLUME /data
# Protected mode stays on, so other machines are refused, and told why, until there is a password.
ENV SORREL_DEFAULT_BIND="* -::*"
EXPOSE 6379
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m CMD ["sorrel", "health", "--pid", "1"]
ENTRYPOINT ["docker-entrypoint"]
CMD ["sorrel"]
