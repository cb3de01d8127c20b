groups:
  - name: search-quality
    rules:
      - alert: SearchQualityGateFailed
        expr: >
          rankcheck_passed == 0 and rankcheck_complete == 1
          unless ignoring (verdict) rankcheck_verdict{verdict="undecided"} == 1
        annotations:
          summary: "Search quality of {{ $labels.suite }} fails its gate."
      - alert: SearchQualityUndecided
        expr: rankcheck_verdict{verdict="undecided"} == 1
        annotations:
          summary: "The results of {{ $labels.suite }} have changed, and someone must judge whether for the worse."
      - alert: SearchQualityNotMeasured
        expr: rankcheck_complete == 0
        annotations:
          summary: "The last search quality run could not be measured or compared in full."
      - alert: SearchQualityStale
        expr: time() - rankcheck_run_timestamp_seconds > 26 * 3600 or absent(rankcheck_run_timestamp_seconds)
        for: 30m
        annotations:
          summary: "There has been no search quality run for more than a day."
