#!/bin/sh
# Installs what the tests use beside Go: Chromium, qBittorrent, Node and npm
# packages. Given folders, it installs only their npm packages. A test whose
# program is missing is skipped, except in CI, where it fails.
set -eu
cd "$(dirname "$0")/.."

if [ $# -eq 0 ]; then
	missing=
	for program in chromium qbittorrent-nox npm; do
		command -v "$program" >/dev/null || missing="$missing $program"
	done
	if [ -n "$missing" ] && command -v apt-get >/dev/null; then
		root=
		[ "$(id -u)" -eq 0 ] || root=sudo
		$root apt-get update -qq
		# shellcheck disable=SC2086
		$root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing fonts-dejavu-core >/dev/null
	elif [ -n "$missing" ]; then
		echo "Install these to run the tests that need them:$missing" >&2
	fi
	command -v npm >/dev/null || exit 0
	set -- build/node plugins/jellyfin ws/mcpserver/testdata/node
fi

for folder in "$@"; do
	if [ ! "$folder/node_modules/.package-lock.json" -nt "$folder/package.json" ]; then
		(cd "$folder" && npm install --no-audit --no-fund --no-save --loglevel=error)
	fi
done
