# shellcheck shell=bash
# A small target, and the means to watch a campaign on it.

# AFL++ refuses the sanitizer options that tests/run sets.
unset ASAN_OPTIONS LSAN_OPTIONS UBSAN_OPTIONS
export AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_QUIET=1

# `shallow` is reached by any input, `deep` by one that starts with D, and `never` by none. X crashes.
toy_source() {
    write toy.c '#include <stdlib.h>' 'volatile int sink;' \
        'static inline void shallow(void) { sink++; }' \
        'void deep(const char *d) { sink += d[0]; }' \
        'void never(void) { sink = 0; }' \
        'void boom(const char *d) { char *volatile p = malloc(1); sink = p[d[0]]; }' \
        'int LLVMFuzzerTestOneInput(const char *d, size_t n)' '{' '    shallow();' \
        '    if (n > 0 && d[0] == 68)' '        deep(d);' '    if (n > 0 && d[0] == 88)' '        boom(d);' '    return 0;' '}'
    write seeds/a a
}

# toy COMPILER
toy() {
    toy_source
    vpfuzz cc "$1" -O2 -fsanitize=address,fuzzer toy.c -o toy
}

# until_true SECONDS COMMAND...
until_true() {
    for ((tries = 0; tries < 10 * $1; tries++)); do
        "${@:2}" && return
        sleep 0.1
    done
    false
}

has_inputs() {
    jq -e '.inputs > 0' "$1/status.json" >/dev/null 2>&1
}

# The ids of this test's processes with that name.
processes() {
    for pid in $(pgrep -x "$1" 2>/dev/null); do
        case $(readlink "/proc/$pid/cwd") in "$PWD" | "$TMPDIR"/*) echo "$pid" ;; esac
    done
}

nothing_is_left() {
    [[ -z $(processes 'toy|afl-fuzz|vpfuzz|greenfuzz-.*|llvm-symbolizer') && -z $(ls -A "$TMPDIR") ]]
}

# count_of CAMPAIGN FUNCTION: the inputs that reached it.
count_of() {
    tail -1 "$1/coverage.jsonl" | jq --slurpfile blocks "$1/blocks.json" --arg name "$2" '.coverage[$blocks[0][] | select(.function == $name).id]'
}

# replay_agrees CAMPAIGN MEASURE OPTION...
replay_agrees() {
    stopsim replay "$1" --epsilon 0 "${@:3}" --quiet
    same "$(columns stops.csv measure stop_s | sed -n "s/^$2,//p")" "$(jq .stop_s "$1/result.json")"
}

teardown() {
    processes 'toy|afl-fuzz|vpfuzz' | xargs -r kill -9
}

BOOM='void boom(void) { volatile char *p = malloc(1); p[2] = 1; }'

# harness DEFINITIONS BODY: writes toy.c. The input is `d`, and its length `n`.
harness() {
    write toy.c '#include <stdlib.h>' '#include <string.h>' '#include <unistd.h>' "$BOOM" "$1" \
        "int LLVMFuzzerTestOneInput(const char *d, size_t n) { $2 return 0; }"
    write seeds/a a
}

# libfuzzer DEFINITIONS BODY: builds that as ./toy.
libfuzzer() {
    harness "$@"
    vpfuzz cc clang -g -fsanitize=address,fuzzer toy.c -o toy
}

# field KEY [CAMPAIGN]
field() {
    vpfuzz status "${2:-c}" --json | jq -r ".$1"
}

# start OPTION... -- COMMAND...: runs in the background into c, until an input is sampled.
start() {
    vpfuzz run -o c --sample 0.5s "$@" >run.log 2>&1 3>&- &
    export supervisor=$!
    until_true 30 has_inputs c
}

descendants() {
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}
