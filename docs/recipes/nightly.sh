#!/bin/sh
# Silent when all is well, so that cron sends mail only for a failed gate or a run that could not be made.
# The folder holds suite.yaml, a virtual environment in .venv, and optionally a file named api-key.
if [ -r api-key ]; then
    ELASTICSEARCH_API_KEY=$(cat api-key)
    export ELASTICSEARCH_API_KEY
fi
summary=$(.venv/bin/rankcheck run suite.yaml --history history -o public/latest.html -o metrics/rankcheck.prom 2>&1)
status=$?
.venv/bin/rankcheck report history -o public/index.html > /dev/null || [ "$status" -ne 0 ] || status=2
[ "$status" -eq 0 ] || printf '%s\n' "$summary"
exit "$status"
