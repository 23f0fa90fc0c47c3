#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016,SC2030,SC2031
# Runs the shell steps of the CI examples on a toy. All tests start from the cache of one night.
load helpers
load fuzzing
load fleet

KEY=0123456789abcdef0123456789abcdef

# github STEP: runs the step of that name.
github() {
    local script
    script=$(awk -v name="      - name: $1" '
        /^      - / { in_step = $0 == name; in_run = 0 }
        in_run && /^          /
        in_step && /run: \|$/ { in_run = 1 }' "$ROOT/examples/github-fuzz.yml")
    bash -eo pipefail -c "${script:-false}"
}

# gitlab JOB: runs its script.
gitlab() {
    local script
    script=$(sed -n "/^$1:/,/^\$/ { /^  script:/,\$ s/^    - //p }" "$ROOT/examples/gitlab-fuzz.yml")
    bash -eo pipefail -c "${script:-false}"
}

# commit_parser STATEMENT: adds it to a parser that has one bug already.
commit_parser() {
    write parser.c "$PREAMBLE" 'void old_fault(void) { *(volatile char *)8 = 1; }' \
        'void new_fault(void) { abort(); }' \
        'int LLVMFuzzerTestOneInput(const char *d, size_t n)' '{' '    if (IS("OLD"))' '        old_fault();' \
        "    $1" '    return 0;' '}'
    git add parser.c fuzz third_party
    git -c user.name=test -c user.email=test@example.com commit -qm parser
}

# finds TEXT...: stands for what the next job's fuzzer comes upon.
finds() {
    export FOUND=$*
}

setup_file() {
    export FUZZ_BUDGET=0.3s FUZZ_LIMIT=60s XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    mkdir "$BATS_FILE_TMPDIR/project"
    cd "$BATS_FILE_TMPDIR/project" || return
    git init -q

    write third_party/greenfuzz/toolkit.c 'int of_the_toolkit(int n) { return n + 1; }'
    ln -s "$ROOT/examples" third_party/greenfuzz/
    write fuzz/build.sh '#!/bin/sh -e' 'test -z "$FUZZ_KEY"' 'clang -g -fsanitize=fuzzer parser.c -o "$1/parser"' \
        'mkdir "$1/parser_seed_corpus"' 'for text in $FOUND; do echo "$text" >"$1/parser_seed_corpus/$text"; done'
    chmod +x fuzz/build.sh
    commit_parser ''

    FOUND='harmless OLD-secret' FUZZ_KEY=$KEY FUZZ_AFRESH=true github 'Fuzz the night' >../night.log 2>&1 ||
        echo $? >../night.status
}

checkout() {
    cp -a "$BATS_FILE_TMPDIR/project/." .
}

open_artifact() {
    gpg --homedir "$TMPDIR" --batch --quiet --no-autostart --pinentry-mode loopback --passphrase "$KEY" \
        --decrypt fuzz-reports/fleet.gpg | tar -x
}

# Nothing that the public can read has the old bug's place or input.
keeps_the_secret() {
    echo "$output" >job.log
    GITHUB_STEP_SUMMARY=step.md github Summarize
    run -1 grep -rlE "old_fault|OLD-|$(printf OLD-se | base64)" job.log step.md fuzz-cache fuzz-reports
}

@test "a night that finds a bug is red, saves its fleet, and shows the bug to nobody without the key" {
    checkout
    output=$(cat "$BATS_FILE_TMPDIR/night.log")
    same "$(cat "$BATS_FILE_TMPDIR/night.status")" 3
    said 'New bugs: 1.'
    keeps_the_secret
    grep -rq harmless fuzz-cache/corpora/parser
    grep -q old_fault fuzz-bugs.sarif

    cmp fuzz-{cache,reports}/fleet.gpg
    open_artifact
    grep -q OLD-secret fleet/bugs/*/input
    grep -q old_fault fleet/features.csv
    run -1 grep of_the_toolkit fleet/features.csv
}

@test "a night without its key or its fleet is red, and leaves the cache alone" {
    checkout
    FUZZ_KEY='' run -1 github 'Fuzz the night'
    said 'must be a random secret'
    FUZZ_KEY=wrong$KEY run -1 gitlab fuzz-night
    said 'does not open'
    [[ ! -e fuzz-reports/fleet.gpg ]]
    diff -r fuzz-cache "$BATS_FILE_TMPDIR/project/fuzz-cache"

    rm fuzz-cache/fleet.gpg
    FUZZ_KEY=$KEY run -1 github 'Fuzz the night'
    said 'No stored fleet'

    mkdir fleet
    tar -c fleet | gpg --homedir "$TMPDIR" --batch --no-autostart --store >fuzz-cache/fleet.gpg
    FUZZ_KEY=$KEY run -1 github 'Fuzz the night'
    said 'does not open'
}

@test "the next night remembers the bug and ignores the open corpora" {
    checkout
    write fuzz-cache/corpora/parser/planted poison
    sed -i 's/[*](volatile char [*])8/sink/' parser.c
    FUZZ_KEY=$KEY run -0 gitlab fuzz-night
    run -1 grep -rx OLD-secret fuzz-cache

    open_artifact
    same "$(jq -r '.mended_list[].function' fleet/result.json)" old_fault
    run -1 grep -rx poison fleet/targets/parser/corpus fuzz-cache/corpora
}

@test "a pull request with the key runs the known bugs unseen, and one with a wrong key is red" {
    checkout
    commit_parser 'sink = n;'
    FUZZ_KEY=wrong$KEY run -1 github 'Fuzz the change'
    FUZZ_KEY=$KEY run -0 github 'Fuzz the change'
    keeps_the_secret
    diff -r fuzz-cache "$BATS_FILE_TMPDIR/project/fuzz-cache"

    open_artifact
    same "$(bugs function state new)" 'old_fault open false'
}

@test "a fork's harmless change is green although it comes upon the old bug" {
    checkout
    commit_parser 'sink = n;'
    finds OLD-again
    FUZZ_KEY='' run -0 github 'Fuzz the change'
    said 'lacks the key'
    keeps_the_secret
}

@test "a fork's bug that the open corpus reaches is red, and only its ticket is handed out" {
    checkout
    commit_parser 'if (IS("harmless")) new_fault();'
    finds OLD-again
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD^) run -3 gitlab fuzz-change
    said ' in new_fault.'
    grep -q new_fault fuzz-reports/*/ticket.md
    # A ticket quotes the source around its line, so the old bug's name is no secret there.
    sed -i -E '/^ +[0-9]+  /d' fuzz-reports/*/ticket.md
    keeps_the_secret
}
