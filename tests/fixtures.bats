#!/usr/bin/env bats
# One sample of each stored format, as version 1 wrote it. Never write these again: add new ones.
load helpers
load fuzzing

STORED=$BATS_TEST_DIRNAME/fixtures

@test "stored models predict what they did" {
    for kind in glm svm mlp rdf gbm default; do
        vppredict "$STORED/table.csv" --model "$STORED/model-$kind.json" --quiet
        columns predictions.csv prob_vuln | awk -v kind=$kind '{ sum += $1 * NR } END { printf "%s %.2f\n", kind, sum }'
    done | diff "$STORED/predicted.txt" -
}

@test "a stored campaign, with its predictions and a stored rule, stops where it did" {
    stopsim replay "$STORED/campaign" "$ROOT/datasets/stb-trials/stb/aflpp/1" --window 3s --epsilon 0 --rule "$STORED/rule.json"
    columns stops.csv subject measure stop_s bugs_at_stop | diff "$STORED/stops.txt" -
    vpfuzz status "$STORED/campaign" --json | jq -e '.reason == "saturated" and .targets[0].hits > 0'
    vpfuzz status "$STORED/campaign" --json | grep '"functions": 5,'
}

@test "a stored rule of version 2 stops where it did" {
    stopsim replay "$STORED/campaign" "$ROOT/datasets/stb-trials/stb/aflpp/1" --rule "$STORED/rule-2.json"
    same "$(columns stops.csv subject measure stop_s bugs_at_stop | grep ,rule,)" stb,rule,260,9 toy,rule,8,1
}

@test "a stored campaign resumes, with stored targets and predictions" {
    cp -r "$STORED/campaign" c
    toy_source
    vpfuzz cc afl-clang-fast -fsanitize=address,fuzzer "-fdebug-prefix-map=$PWD=/src" toy.c -o toy
    vpfuzz run -o c --max-time 13s --sample 1s --targets "$STORED/targets.csv" --predictions "$STORED/predictions.csv" -- afl-fuzz -i seeds -o out -- ./toy
    jq -e --slurpfile before "$STORED/campaign/result.json" '.inputs > $before[0].inputs and .functions == 5 and .bugs >= $before[0].bugs' c/result.json
}

@test "a model of a newer version, with an impossible index or with a cycle is refused" {
    local changes=('.version = 2' '.members[0].inputs[0][0] = 99' '.members[0].predictor.trees[0][0][0] = 99' '.members[0].predictor.trees[0][0][2] = 0')
    for change in "${changes[@]}"; do
        jq "$change" "$STORED/model-gbm.json" >model.json
        fails_with 1 model.json vppredict "$STORED/table.csv"
    done
}

# is_damaged KIND KEY CHANGE...
is_damaged() {
    for change in "${@:3}"; do
        jq "$change" "$STORED/model-$1.json" >model.json
        fails_with 1 "is damaged: \"$2\"" vppredict "$STORED/table.csv"
    done
}

@test "a model with any part damaged is refused, and the message names the part" {
    is_damaged glm features '.features[0] = 1'
    is_damaged glm scale '.scale = "log"'
    is_damaged glm recall_cutoffs '.recall_cutoffs = ["x"]'
    is_damaged glm learner '.learner = "oracle"'
    is_damaged glm members '.members = []' '.members[0].inputs[0] = [0]' '.members[0].inputs[0] = "x"'

    for kind in glm mlp svm; do
        is_damaged $kind members '.members[0].predictor.weights += [1]' '.members[0].predictor.weights[0] = "x"'
    done
    is_damaged svm members '.members[0].predictor.'{gammas,vectors,platt}' += [1]'

    # No tree; no node; a node of neither kind; a missing child; an orphan; and two parents.
    is_damaged gbm members '.members[0].predictor.trees = '{'[]','[[]]','[[["x"]]]','[[[1, 2]]]','[[[0, 1, 1], [1]]]','[[[1], [1]]]'} \
        '.members[0].predictor.trees = [[[0, 1, 1], [0, 1, 3], [0, 1, 3], [1], [1]]]'
}

@test "a stored fleet shows its bug, and knows it in the next call" {
    cp -r "$STORED/fleet" fleet
    run -0 vpfuzz status fleet --details
    said "heap-buffer-overflow in boom"
    said "Repeat it: (input=/src/fleet/targets/a/inputs/cdac27f418be952a;"

    toy_source
    clang -g -fsanitize=address,fuzzer "-fdebug-prefix-map=$PWD=/src" toy.c -o a
    run -0 vpfuzz fleet a -o fleet --budget 2s --fail-on new
    said "on 1 target. Older bugs: 1 open"
    grep '"line": 6,' fleet/result.json
    jq -e --slurpfile before "$STORED/fleet/fleet.json" '.targets[0].history[0] == $before[0].targets.a.history[0]' fleet/fleet.json
}
