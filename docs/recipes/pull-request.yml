name: Search quality
on:
  pull_request:
    paths: ["search/**"]
permissions:
  contents: read
  pull-requests: write
jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      ELASTICSEARCH_IMAGE: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "rankcheck[sandbox] @ git+https://example.com/your-copy/rankcheck.git"
      - name: Compare the proposed mapping with the current one
        run: >-
          rankcheck try search/suite.yaml --sandbox --documents search/documents.jsonl
          --baseline-mapping base/search/mapping.json --mapping search/mapping.json
          -o report.md -o report.html -o report.xml
      - name: Show the report
        if: ${{ !cancelled() && hashFiles('report.md') != '' }}
        run: cat report.md >> "$GITHUB_STEP_SUMMARY"
      - name: Comment on the pull request
        # A fork's token may not write.
        if: ${{ !cancelled() && hashFiles('report.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file report.md --edit-last --create-if-none
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: search-quality
          path: report.*
