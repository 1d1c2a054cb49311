#!/bin/sh
# Installs what the interop tests run: the browsers with apt, and the rest into
# .tools/interop/bin. It needs micromamba and Debian's apt, and uses the mirrors
# that they are set up with.
set -eu
cd "$(dirname "$0")/../.."
tools=$PWD/.tools/interop
mkdir -p "$tools/bin"

# conda_program PROGRAM SPEC installs a package from conda-forge.
conda_program() {
	[ ! -x "$tools/bin/$1" ] || return 0
	if ! command -v micromamba >/dev/null; then
		echo "Install micromamba, which fetches $1 from conda-forge." >&2
		exit 1
	fi
	micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
	ln -sf "../$1/bin/$1" "$tools/bin/$1"
}

# debian_program PROGRAM SUITE unpacks the package of that name with all its
# libraries, so that it also runs on an older Debian.
debian_program() {
	[ ! -x "$tools/bin/$1" ] || return 0
	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' 2>/dev/null | grep -m1 '/debian/$' || true)
	if [ -z "$mirror" ]; then
		echo "$1 comes from Debian $2, and apt has no Debian mirror here." >&2
		exit 1
	fi
	root=$tools/$1
	state=$root/apt
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$state/sources.list"
	: >"$state/status"
	for command in update "install --download-only --no-install-recommends $1"; do
		# shellcheck disable=SC2086
		apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
			-o Dir::State="$state" -o Dir::State::Status="$state/status" -o Dir::Cache="$state" \
			-o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none $command
	done
	for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
	rm -rf "$state"

	loader=$(find "$root"/usr/lib/*-linux-gnu* -maxdepth 1 -name 'ld-linux*')
	libraries=$(dirname "$loader")
	cat >"$tools/bin/$1" <<-EOF
		#!/bin/sh
		export QT_PLUGIN_PATH="$libraries/qt6/plugins"
		exec "$loader" --library-path "$libraries:$libraries/libproxy" "$root/usr/bin/$1" "\$@"
	EOF
	chmod +x "$tools/bin/$1"
}

conda_program ntfy 'ntfy>=2.21'
conda_program llama-server 'llama.cpp=*=cpu*'
# Ollama crashes on llama.cpp's ggml libraries, so each has its own prefix.
conda_program ollama 'ollama=*=cpu*'
conda_program geckodriver geckodriver
debian_program qbittorrent-nox trixie

for program in firefox-esr WebKitWebDriver Xvfb; do
	command -v "$program" >/dev/null && continue
	root=
	[ "$(id -u)" -eq 0 ] || root=sudo
	$root apt-get update -qq
	$root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
		firefox-esr webkit2gtk-driver xvfb fonts-dejavu-core >/dev/null
done
