# Copy this to .github/workflows/. It expects greenfuzz in tools/greenfuzz, such as a submodule, and
# a script fuzz/build.sh that puts your fuzz targets into the folder that it is given.
name: Fuzz
on:
  schedule:
    - cron: "0 1 * * *"
  pull_request:

permissions:
  contents: read
  security-events: write

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    defaults:
      run:
        shell: bash
    env:
      NIGHT_BUDGET: 16h
      CHANGE_BUDGET: 10m
    steps:
      - name: Install git
        run: |
          command -v git make || { apt-get update && apt-get install -y git make ca-certificates; }

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: true

      - name: Build
        run: |
          git config --global --add safe.directory "$PWD"
          tools/greenfuzz/scripts/packages install build fuzzers
          make -C tools/greenfuzz -j"$(nproc)" install PREFIX="$HOME/.local"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"
          fuzz/build.sh fuzzers

      - uses: actions/cache/restore@v4
        with:
          path: fleet
          key: fleet-${{ github.run_id }}
          restore-keys: fleet-

      - name: Fuzz the night
        if: github.event_name == 'schedule'
        run: |
          vpfuzz fleet fuzzers/ -o fleet --budget "$NIGHT_BUDGET" --project . --fail-on new

      - name: Fuzz the change
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          vpfuzz fleet fuzzers/ -o fleet --budget "$CHANGE_BUDGET" --project . --diff "$BASE..HEAD" --fail-on new

      - name: Summarize
        if: always()
        run: |
          cat fleet/summary.md >>"$GITHUB_STEP_SUMMARY"

      # A pull request's cache is seen only by its own later runs.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: fleet
          key: fleet-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fuzzing
          path: |
            fleet/report.html
            fleet/bugs/

      - uses: github/codeql-action/upload-sarif@v3
        if: always() && github.event_name == 'schedule'
        with:
          sarif_file: fleet/bugs.sarif
