#!/usr/bin/env bash
# Runs the lesson with a number, or lists them all.
set -euo pipefail
cd "$(dirname "$0")/.."

number=${1:-}
folder=$(find docs/lessons -maxdepth 1 -type d -name "$number-*")
if [[ ! $number =~ ^[0-9]+$ || -z $folder ]]; then
  echo "Choose a lesson, as in: make lesson N=1"
  for page in docs/lessons/?-*/README.md docs/lessons/??-*/README.md; do
    sed -n '1s/^# /  /p' "$page"
  done
  [[ -z $number ]]
  exit
fi

if [[ -f $folder/main.go ]]; then
  # go run would hide the program from a signal that is sent to it alone.
  hack/progress.sh "Building the lesson" go build -o .bin/lesson "./$folder" >&2
  exec .bin/lesson ${STEP:+-step "$STEP"}
fi
if [[ -n ${ONLY:-} && ! -f $folder/solutions/$ONLY.patch ]]; then
  echo "ONLY is one of:" $(basename -s .patch "$folder"/solutions/*) >&2
  exit 1
fi
go test -count 1 -tags exercise -run "(?i)${ONLY:-}" "./$folder"
echo "Mended."
