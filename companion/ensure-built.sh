#!/bin/sh
# Installs and builds whatever is missing or older than its source.
set -eu
cd "$(dirname "$0")/.."

if ! node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a === 20 && b >= 19) ? 0 : 1)'; then
  echo "needsyou needs Node 20.19 or newer, and this is $(node -v). Install one from https://nodejs.org." >&2
  exit 1
fi

is_stale() {
  target=$1
  shift
  [ ! -e "$target" ] || [ -n "$(find "$@" -newer "$target" ! -name '*.test.ts' | head -n 1)" ]
}

# An install from a git URL runs this without the dev dependencies, and hands down its own --global.
unset npm_config_global npm_config_location npm_config_prefix

if is_stale node_modules/.package-lock.json package-lock.json || [ ! -e node_modules/.bin/vite ]; then
  echo 'Installing packages…' >&2
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
fi

if is_stale dist/companion/needsyou.cjs app companion shared package-lock.json vite.config.ts; then
  echo 'Building…' >&2
  output=$(npm run build 2>&1) || { echo "$output" >&2; exit 1; }
fi
