FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/retrowire ./cmd/retrowire \
	&& cp LICENSE /image && packaging/licences.sh > /image/THIRD-PARTY-LICENSES.txt \
	&& install -d -m 1777 /image/tmp && install -d -o 65532 -g 65532 /image/data

FROM scratch
COPY --from=build /image /
USER 65532:65532
# So that every command finds the data, in /data/retrowire.
ENV XDG_DATA_HOME=/data PATH=/
VOLUME /data
EXPOSE 6510 6650 2593 1001/udp 3000/udp 8420
ENTRYPOINT ["retrowire"]
CMD ["serve", "--host", "0.0.0.0"]
