# From the root of the repository: docker build -f build/deploy/Dockerfile -t ancient .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ancient ./host/cmd/ancient \
 && mkdir -p /out/state/ancient /out/state/backups /out/root/tmp \
 && chmod 700 /out/state/* && chmod 1777 /out/root/tmp

FROM scratch
COPY --from=build /out/root/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ancient /usr/local/bin/ancient
COPY --from=build --chown=65532:65532 /out/state/ /var/lib/
USER 65532:65532
ENV ANCIENT_HOME=/var/lib/ancient PATH=/usr/local/bin
VOLUME /var/lib/ancient
EXPOSE 7427
ENTRYPOINT ["ancient"]
# Every address of the container; `docker run -p 127.0.0.1:7427:7427` keeps it to the machine.
CMD ["serve", "--listen", "0.0.0.0:7427", "--log-json"]
