#!/usr/bin/env bats
# The answer comes first, and the rest fits a screen.
load helpers

# opens_with PATTERN COMMAND...
opens_with() {
    run -0 "${@:2}"
    holds "$(wc -l <<<"$output") <= 24"

    local first
    first=$(grep -v -m1 ": warning: " <<<"$output")
    [[ $first =~ $1 ]] || { echo "it opens with: $first" && false; }
}

@test "stopsim opens with its answer, and keeps its tables for --details" {
    local programs=$ROOT/datasets/programs steering=$ROOT/datasets/programs-steering
    opens_with "fixed budget.* 90% of the bugs" stopsim replay "$CAMPAIGN" --window 30s,60s,120s
    said "For more, add --details."
    [[ $output != *"80% of bugs"* ]]
    run -0 stopsim replay "$CAMPAIGN" --window 30s,60s,120s --details
    said "80% of bugs"
    said "vs crashes"

    opens_with "^Stopping after .* with no new function keeps 90%" stopsim replay "$programs" --worth 1m,2m,3m,4m,5m,6m,7m,8m,9m --window 1m
    opens_with "^Tuned on half" stopsim tune "$programs" --kind budget
    opens_with "^All 32 trials" stopsim forecast "$programs"
    opens_with "^With 5 CPU minutes a subject" stopsim fleet "$programs" --each 5m --repeats 1
    opens_with "^Found [0-9]+ bugs in [0-9]+ reports" stopsim dedup "$ROOT"/datasets/stb-trials/stb/*/*/crashes
    opens_with "^ndpi: .*dynamic differs from .*control by no more than chance" stopsim compare "$steering"/ndpi/{control,dynamic}
    opens_with "has more targets covered \(19.0 against 17.4, p 0.048\)" stopsim compare "$steering"/stb/{plain,dynamic}

    # A copy that keeps only each trial's first crash has fewer bugs.
    mkdir -p stb && cp -r "$steering"/stb/{plain,dynamic} stb
    sed -i '3,$d' stb/dynamic/*/crashes.csv
    opens_with "has more targets covered \(19.0 against 17.4, p 0.048\).*fewer bugs.* bugs later" stopsim compare stb/{plain,dynamic}
}

@test "the main job opens with its answers, and says what comes next" {
    stb_project
    opens_with "^Measured [0-9]+ functions in stb. Next, vppredict" vpfeat extract stb
    labelled_table t.csv
    opens_with "glm has an AUC of 0.9" vptrain t.csv --model glm --cv 3x1 -o other.json
    said "Ranking by size alone gives 0."
    opens_with "^Flagged [0-9]+ of the" vppredict
    opens_with "^Flagged [0-9]+ of the" vppredict --coverage "$ROOT/datasets/stb-trials/stb/aflpp/1" --html page.html
}

@test "a campaign shows its first bugs, and --details all" {
    local trial=$ROOT/datasets/stb-trials/stb/aflpp/1 bugs
    bugs=$(vpfuzz status "$trial" --json | jq .bugs)
    opens_with "^Found $bugs bugs in" vpfuzz status "$trial"
    said "and $((bugs - 3)) more"
    same "$(vpfuzz status "$trial" --details | grep -c '^Bug ')" "$bugs"
    opens_with "new bugs in" vpfuzz status "$ROOT/datasets/stb-trials"
}

@test "a chart's title states its finding, and a stop by budget lies on the line of the bugs" {
    stopsim replay "$CAMPAIGN" --window 30s --epsilon 0 --budget 270s --html stops.html
    grep -q "<figcaption>No way of stopping beats a fixed budget" stops.html
    grep -q "<figcaption>stb, aflpp, trial run_01: all its bugs came by [0-9]* s of 270 s" stops.html
    grep -q 'fill="#888"><title>a fixed budget, at 270 s' stops.html

    labelled_table t.csv
    vptrain t.csv --model glm --cv 3x1 --html model.html
    grep -q "<figcaption>Cross-validated, glm beats size alone" model.html
    grep -q "<figcaption>The feature signal weighs most" model.html
}
