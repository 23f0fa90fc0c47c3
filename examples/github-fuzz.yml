# Copy this to .github/workflows/, and follow docs/ci.md. It expects greenfuzz as a submodule in
# third_party/greenfuzz, a script fuzz/build.sh, and the secret FUZZ_KEY.
name: Fuzz
on:
  schedule:
    - cron: "17 1 * * *"
  # Never pull_request_target, which would run a fork's code with the key.
  pull_request:
  workflow_dispatch:
    inputs:
      afresh:
        description: Start with no corpora and no bugs, as on the first night
        type: boolean

permissions:
  contents: read
  # These two are for upload-sarif.
  actions: read
  security-events: write

# Two nights at once would each save a fleet without the other's bugs.
concurrency:
  group: fuzz-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 360
    defaults:
      run:
        shell: bash
    env:
      # Make this true only if all who can read the repository may see its open bugs.
      FUZZ_SHOW_BUGS: false
    steps:
      - name: Install tools
        run: |
          apt-get update
          apt-get install -y ca-certificates git gpg jq make zstd

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false

      - name: Install greenfuzz
        run: |
          git config --global --add safe.directory '*'
          third_party/greenfuzz/scripts/packages install build fuzzers
          make -C third_party/greenfuzz -j"$(nproc)" install

      - uses: actions/cache/restore@v5
        with:
          path: fuzz-cache
          key: fuzz-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-

      # The budget is CPU time, so two cores spend it in four hours.
      - name: Fuzz the night
        if: github.event_name != 'pull_request'
        env:
          FUZZ_KEY: ${{ secrets.FUZZ_KEY }}
          FUZZ_AFRESH: ${{ inputs.afresh }}
          FUZZ_BUDGET: 8h
          FUZZ_LIMIT: 5h
        run: |
          third_party/greenfuzz/examples/ci-fuzz.sh night

      # HEAD is a merge into the base branch. For a fork the key is empty.
      - name: Fuzz the change
        if: github.event_name == 'pull_request'
        env:
          FUZZ_KEY: ${{ secrets.FUZZ_KEY }}
          FUZZ_BUDGET: 10m
          FUZZ_LIMIT: 45m
        run: |
          third_party/greenfuzz/examples/ci-fuzz.sh change HEAD^1

      # A red night is saved too, unless it ended before it had packed its fleet.
      - uses: actions/cache/save@v5
        if: always() && github.event_name != 'pull_request' && hashFiles('fuzz-reports/fleet.gpg') != ''
        with:
          path: fuzz-cache
          key: fuzz-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Summarize
        if: always() && hashFiles('fuzz-reports/summary.md') != ''
        run: |
          cat fuzz-reports/summary.md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: fuzz-reports-${{ github.run_attempt }}
          path: fuzz-reports
          retention-days: 14

      # Alerts name the lines of open bugs, so they need the repository variable FUZZ_SARIF.
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && vars.FUZZ_SARIF == 'true' && github.event_name != 'pull_request' && hashFiles('fuzz-bugs.sarif') != ''
        with:
          sarif_file: fuzz-bugs.sarif
