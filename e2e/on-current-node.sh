#!/bin/sh
# Usage: on-current-node.sh COMMAND [ARG...]
set -eu
bin=$(cd "$(dirname "$0")" && pwd)/.tools/current/bin
if [ -z "${CI:-}" ] && [ ! -x "$bin/node" ]; then
  echo 'Skipped: a current Node needs micromamba.' >&2
  exit
fi
"$bin/node" --version
PATH=$bin:$PATH exec "$@"
