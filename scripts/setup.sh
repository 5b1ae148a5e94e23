# shellcheck shell=bash
# What the other scripts share: system packages and Node packages. Source it; it prints only to
# stderr, and leaves the working directory alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# Prints the folder with the newest initdb, looking where Scribe does.
postgres_bin() {
  local dir
  for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /opt/homebrew/opt/postgresql@*/bin \
    /usr/local/opt/postgresql@*/bin "$(dirname "$(readlink -f "$(command -v initdb)")")"; do
    if [ -x "$dir/initdb" ]; then printf '%s %s\n' "$("$dir/initdb" --version | awk '{print int($3)}')" "$dir"; fi
  done | sort -n | tail -n 1 | cut -d ' ' -f 2- | grep .
}

has_language() { has tesseract && tesseract --list-langs 2>/dev/null | grep -Fx -- "$1" >/dev/null; }

# `want PACKAGE CHECK...` notes a Debian package to install unless the check passes.
missing=()
want() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing+=("$package")
}

want_language() { want "tesseract-ocr-$(printf %s "$1" | tr 'A-Z_' 'a-z-')" has_language "$1"; }

want_runtime() {
  want build-essential has cc
  want postgresql postgres_bin
  want libvips-tools has vips
  want poppler-utils has pdftoppm
  want tesseract-ocr has tesseract
  want_language eng
}

# Installs the packages noted so far, or says which they are and fails.
install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  local packages=("${missing[@]}") apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  missing=()
  if ! has apt-get; then
    say "Install these, which have the names that Debian gives them, and try again: ${packages[*]}"
    return 1
  fi
  say "Installing ${packages[*]}"
  if [ "$(id -u)" -ne 0 ]; then
    if ! { has sudo && { sudo -n true 2>/dev/null || sudo -v; }; }; then
      say "That needs root. Have this run, and try again: apt-get update && apt-get install ${packages[*]}"
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update </dev/null >&2 || say "Some package lists could not be updated."
  # Newer releases keep libheif's HEIC decoder in a package of its own.
  if [[ " ${packages[*]} " == *" libvips-tools "* ]] && apt-cache show libheif-plugin-libde265 >/dev/null 2>&1; then
    packages+=(libheif-plugin-libde265)
  fi
  "${apt[@]}" install -y --no-install-recommends --no-upgrade ca-certificates "${packages[@]}" </dev/null >&2
}

require_toolchains() {
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo || die "Rust is not installed; see https://rustup.rs"
  has npm || die "Node.js and npm are not installed; see https://nodejs.org"
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)' ||
    die "Node.js 20.19 or later is needed, and this is $(node --version)"
}

# `install_node_packages DIR` does nothing while the lock file is as it was.
install_node_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock" && return
  (cd "$1" && npm ci --include=dev --no-audit --no-fund --loglevel=error </dev/null >&2)
  cp "$1/package-lock.json" "$1/node_modules/.installed-lock"
}

# Where cargo builds, whatever its configuration says.
target_dir() {
  (cd "$root" && cargo metadata --format-version 1 --no-deps) |
    node -p 'JSON.parse(require("fs").readFileSync(0, "utf8")).target_directory'
}
