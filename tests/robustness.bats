#!/usr/bin/env bats
load helpers
load fuzzing

# As a German spreadsheet on Windows saves it, under a title.
as_spreadsheet() {
    printf '\xef\xbb\xbfExport of May;;\r\n;;\r\n'
    sed -E '1s/.*/\U&/; s/,/;/g; s/([0-9])\.([0-9])/\1,\2/g; s/$/\r/; 3s/$/\n\r/' "$1"
}

# Under a cap on memory and time. Sanitizers reserve more address space than any cap allows.
capped() {
    [[ ${BUILD-} == *sanitize ]] || ulimit -v 3000000
    timeout 60 "$@"
}

@test "tables, label lists and crashes.csv from a spreadsheet give the clean result" {
    labelled_table clean.csv
    as_spreadsheet clean.csv | sed 's/;1\r$/;TRUE\r/; s/;0\r$/;no\r/' >saved.csv
    vptrain clean.csv --model glm -o clean.json
    vptrain saved.csv --model glm
    cmp clean.json model.json
    write labels.csv file,function a.c,f1 a.c,f2
    as_spreadsheet labels.csv >saved-labels.csv
    vpfeat label clean.csv --functions labels.csv --replace -o one.csv
    vpfeat label saved.csv --functions saved-labels.csv --replace -o two.csv
    cmp one.csv two.csv
    cp -r "$CAMPAIGN" c
    stopsim replay c --window 30s -o clean.csv
    as_spreadsheet "$CAMPAIGN/stb/aflpp/run_01/crashes.csv" | sed 's,crashes/,crashes\\,' >c/stb/aflpp/run_01/crashes.csv
    stopsim replay c --window 30s
    cmp clean.csv stops.csv
}

@test "a spreadsheet's row of totals is no function" {
    labelled_table t.csv
    echo Total,,,435,9,9,9,1 >>t.csv
    fails_with 1 "t.csv:602: column 'function'" vptrain t.csv
}

@test "paths with spaces and accents work in any locale" {
    mkdir "née [1]" && cd "née [1]"
    write "mon projet/é t.c" '#include <string.h>' 'void f(char *p) { strcpy(p, p + 1); }' 'int main(void) { return 0; }'
    for locale in C C.UTF-8 de_DE.UTF-8; do
        LANG=$locale LC_NUMERIC=$locale LC_CTYPE=$locale vpfeat extract "mon projet" -o "où $locale.csv"
        cmp "où C.csv" "où $locale.csv"
    done
    same "$(columns "où C.csv" file n_flf_lines | head -1)" "é t.c,1"
    vppredict "où C.csv" --top 100%
    vpfuzz cc clang "mon projet/é t.c" -o "ça va"
    vpfuzz run -o "la campagne" -- "./ça va"
    run -0 stopsim replay "la campagne" --window 1s
    said "names 2 of the 2 functions"
}

@test "input past a limit is refused quickly" {
    truncate -s 2G huge.json
    fails_with 1 "limit of 1024 MB" capped vppredict --model ./huge.json
    { printf '{"elapsed_time": 1, "coverage": [' && yes 0, | tr -d '\n' | head -c 260M; } | gzip -1 >long.gz
    fails_with 1 "limit of 256 MB" capped stopsim replay long.gz
    { printf 'loc,is_vuln\n"' && yes | head -c 20M; } >record.csv
    fails_with 1 record.csv capped vptrain record.csv
    { yes '[' | head -100000 && yes ']' | head -100000; } >deep.json
    fails_with 1 depth capped stopsim replay "$CAMPAIGN" --rule deep.json
    write p/a.c 'void f(void) {}'
    { echo '<results>' && yes '<a>' | head -100000; } >deep.xml
    fails_with 1 deep.xml capped vpfeat extract p --report deep.xml
}

@test "a full disk or a closed pipe is an error, and earlier output stays whole" {
    echo earlier >stops.csv
    fails_with 1 "stops.csv: cannot be written" bash -c 'ulimit -f 1; exec "$@"' _ stopsim replay "$ROOT/datasets/stb-trials" --window 1m --quiet
    same "$(cat stops.csv*)" earlier
    fails_with 1 "No space left" stopsim replay "$CAMPAIGN" -o /dev/full
    labelled_table t.csv
    vptrain t.csv --model glm --quiet
    fails_with 1 "Broken pipe" bash -c 'exec > >(:); wait $!; exec vppredict t.csv -o - --quiet'
}

@test "Ctrl-C leaves no worker or scratch file, and a killed worker costs its file alone" {
    mkfifo stuck.h
    write p/good.c 'void good(void) {}'
    write p/hang.c "#include \"$PWD/stuck.h\""
    echo earlier >features.csv
    no_workers() { [[ -z $(processes 'exe|vpfeat') && -z $(ls -A "$TMPDIR") ]]; }
    run -124 timeout -s INT 2 vpfeat extract p
    until_true 10 no_workers
    same "$(cat features.csv)" earlier
    vpfeat extract p -j1 --analyzers none 3>&- &
    has_worker() { [[ -n $(processes exe) ]]; }
    until_true 10 has_worker
    kill -9 "$(processes exe)"
    wait $!
    same "$(columns features.csv function)" good
    no_workers
}

@test "a page holds its whole style sheet and script" {
    vppredict "$BATS_TEST_DIRNAME/fixtures/table.csv" --model "$BATS_TEST_DIRNAME/fixtures/model-glm.json" --html page.html
    sed '1,/<style>$/d; /^<\/style>/,$d' page.html | cmp - "$ROOT/src/report/page.css"
    sed '1,/<script>$/d; /^<\/script>/,$d' page.html | cmp - "$ROOT/src/report/page.js"
}

@test "a name like <script> or =cmd is inert in pages and spreadsheets, and round-trips" {
    write 'p/=cmd.c' 'void f(void) {}'
    write 'p/<script>.c' 'void g(void) {}'
    vpfeat extract p --analyzers none --subject '@sum'
    vppredict --html ranking.html
    same "$(columns predictions.csv subject file | LC_ALL=C sort)" "'@sum,'=cmd.c" "'@sum,<script>.c"
    write labels.txt =cmd.c:f
    vpfeat label --functions labels.txt
    same "$(columns features.csv file is_vuln | grep ,1)" "'=cmd.c,1"
    cp -r "$CAMPAIGN/stb" '<script>x'
    stopsim replay '<script>x' --window 30s --predictions none --html stops.html
    labelled_table t.csv
    sed -i '1s/signal/<script>x/' t.csv
    vptrain t.csv --model glm --html model.html
    for page in ranking stops model; do
        grep -q '&lt;script&gt;' $page.html
        run -1 grep '<script>[x.]' $page.html
    done
}

@test "replay and tuning do not depend on -j" {
    for jobs in 1 3; do
        stopsim replay "$ROOT/datasets/stb-trials" --window 1m -j$jobs -o stops$jobs --curves curves$jobs
        stopsim tune "$ROOT/datasets/stb-trials" -j$jobs -o rule$jobs
    done
    cmp stops1 stops3 && cmp curves1 curves3 && cmp rule1 rule3
}
