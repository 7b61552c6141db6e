# The same image as make image gives. From the top folder:
#   docker build -f artifacts/Dockerfile -t tdset-controller:v0.1.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
ARG VERSION=v0.1.0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
      -ldflags "-s -w -X schedule.rs/tdset-controller/internal/app/version.stamped=$VERSION" -o /image/tdset-controller . \
    && ln -s tdset-controller /image/manager

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENTRYPOINT ["/tdset-controller"]
