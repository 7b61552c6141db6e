#!/usr/bin/env bash
# progress.sh WHAT COMMAND... runs a command that may be silent for minutes, and
# says every ten seconds that it is still at work.
set -euo pipefail

echo "$1"
shift
(
  for ((ticks = 1; ; ticks++)); do
    sleep 1 >/dev/null 2>&1
    # The script may have been killed before it could end this loop.
    kill -0 $$ 2>/dev/null || exit
    ((ticks % 10)) || echo "  $SECONDS s so far"
  done
) &
ticker=$!
trap 'kill $ticker 2>/dev/null' EXIT
"$@"
