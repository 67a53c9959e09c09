# shellcheck shell=bash
# What every script needs. They all run from the root of the checkout, or of a bundle.

say() { echo "$*" >&2; }

fail() {
  say "dev: $*"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    say "$output"
    fail "$1 failed."
  }
}

# The feature version of the JDK in the given folder, such as 17.
jdk_version() { sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null || true; }
