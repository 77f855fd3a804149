#!/bin/sh
# Installs this working tree both ways that a user can, into e2e/.tools. The tests copy each out of the checkout.
# It is apart from them because it needs the registry, and they have no network.
set -eu
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tools=$PWD/e2e/.tools
install() {
  prefix=$tools/$1
  shift
  rm -rf "$prefix"
  npm install --global --prefix "$prefix" --no-audit --no-fund --loglevel=error "$@" >/dev/null
}

echo 'Installing needsyou from its tarball, and from a git URL…'
npm pack --silent --pack-destination "$work" >/dev/null
install tarball "$work"/needsyou-*.tgz

git init -q "$work/repository"
git --git-dir="$work/repository/.git" --work-tree=. add --all
git -C "$work/repository" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m 'The working tree'
install git --install-links "git+file://$work/repository"
