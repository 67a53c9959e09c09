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

# retrying PATTERN COMMAND: like quietly, but tries again after a failure whose output matches.
retrying() {
  local pattern=$1 output pause
  shift
  for pause in 2 10 30 ''; do
    output=$("$@" 2>&1) && return
    if [[ ! $pause ]] || ! grep -qE "$pattern" <<<"$output"; then break; fi
    say "$1 could not download something, and tries again in $pause s."
    sleep "$pause"
  done
  say "$output"
  fail "$1 failed."
}

# alone FILE COMMAND: runs the command in a subshell, once no other process holds that lock.
alone() {
  mkdir -p "${1%/*}"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$1"
}

# The feature version of the JDK in the given folder, such as 17.
jdk_version() { sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null || true; }
