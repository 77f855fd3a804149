#!/bin/sh
# Passes an agent's hook event to the needsyou companion. Written by needsyou; changes are overwritten.
# Usage: needsyou-hook AGENT EVENT < event
# Whatever goes wrong, it prints nothing and exits 0, so that the agent behaves as if it were not there.
exec 2>/dev/null
socket=@SOCKET@
[ -S "$socket" ] && [ -O "$socket" ] && owner=own || owner=none
# Claude Code's mod asks for its own pid, whether the socket is this user's, and where that is.
[ "$1" = socket ] && printf '%s %s %s' "$PPID" "$owner" "$socket" && exit 0
[ "$owner" = own ] || exit 0
# These two run Claude Code's hooks as well as their own.
[ "$1" = claude ] && [ -n "$GROK_HOOK_EVENT$CURSOR_VERSION" ] && exit 0

# It is called in subshells only, where exec spares a process.
if command -v curl >/dev/null; then
  call() { exec curl -q -s -f --noproxy '*' --unix-socket "$socket" -H Expect: "$@"; }
else
  node=@NODE@
  [ -x "$node" ] || node=node
  call() { exec "$node" @CLIENT@ --unix-socket "$socket" "$@"; }
fi

# A header can hold no line break, nor end in a space, and a folder's name can. Only such a value costs a process.
hex() { printf hex:; printf %s "$1" | od -An -v -tx1 | tr -d ' \n'; }
@ESCAPES@

raised=
post() {
  call --max-time "$3" --data-binary @- -H "X-Env-Parent: $PPID" -H "X-Env-Raised: $raised" @HEADERS@ "http://localhost/hook/$1/$2"
}

# The agent waits for this call, so a companion that is slow to acknowledge it is given up. A prompt can be megabytes,
# and gets longer. The main thread's dialog shows in its terminal meanwhile, so that one can outwait a loaded machine.
case $1.$2.$CLAUDE_CODE_ENTRYPOINT.$CLAUDE_CODE_SESSION_ATTENDED in
  claude.PermissionRequest.cli.1)
    raised=$(date +%s) event=$(cat)
    case $event in *'"agent_id":'*) seconds=3 ;; *) seconds=60 ;; esac
    ticket=$(printf %s "$event" | post "$1" "$2" $seconds) ;;
  claude.Permission* | claude.Elicitation.* | claude.AllowOnce.*) ticket=$(post "$1" "$2" 3) ;;
  *) ticket=$(post "$1" "$2" 1) ;;
esac || exit 0

case $ticket in
  # The terminal shows its own dialog meanwhile, so a companion that has gone can be waited for.
  shown\ *) tries=600 patience= ;;
  # It shows nothing, so one that has gone or frozen is soon given up.
  hidden\ *) tries=5 patience='--speed-limit 1 --speed-time 3' ;;
  *) exit 0 ;;
esac

while [ "$tries" -gt 0 ] && [ -O "$socket" -o ! -e "$socket" ] && kill -0 "$PPID"; do
  output=$(call $patience "http://localhost/wait/$1/${ticket#* }/${ticket%% *}")
  case $? in
    # The companion keeps the line alive with spaces.
    0) printf %s "${output#"${output%%[! ]*}"}"; exit 0 ;;
    22 | 28) exit 0 ;;
  esac
  tries=$((tries - 1))
  sleep 1
done
exit 0
