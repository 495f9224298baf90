# Save this as .github/workflows/event-b.yml, and put your own paths for `model` and `baseline.json`.
# Set the repository variable EVENTB_REPAIR_URL to this project's git URL, ending in @COMMIT.
name: Event-B

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      EVENTB_REPAIR_URL: ${{ vars.EVENTB_REPAIR_URL }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "git+$EVENTB_REPAIR_URL"
      - name: Check the model
        run: >-
          eventb-repair check model --baseline baseline.json
          --fail-on deadlock --fail-on dead-event
          --html report.html --format sarif > results.sarif
      # A check that could not do its work leaves no page, and no SARIF to upload.
      - if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: event-b-report
          path: report.html
      - if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: results.sarif
          category: event-b
