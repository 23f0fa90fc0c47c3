#!/usr/bin/env bats
load helpers

@test "the four lines of the main job work in an empty folder" {
    stb_project
    vpfeat extract stb/
    vptrain --model gbm --cv 3x1
    run -0 vppredict --cutoff 0.3
    said "Read model.json"
    [[ $(wc -l <predictions.csv) == $(wc -l <features.csv) ]]
    columns predictions.csv prob_vuln | sort -c -g -r
    run -0 stopsim replay "$CAMPAIGN"
    # The campaign says /usr/include/stb/stb_image.h where the project says stb_image.h.
    [[ $output =~ names\ ([0-9]+)\ of\ the\ ([0-9]+)\ functions ]]
    # 33 are SSE intrinsics and the harness of that campaign, and Debian 13's stb lacks one more.
    [[ "${BASH_REMATCH[1]} ${BASH_REMATCH[2]}" == 43[67]\ 470 ]]
    same "$(columns stops.csv measure | sort -u)" coverage crashes functions vulnerable
}

@test "installed commands find their data, and uninstall leaves no file" {
    make -s -C "$ROOT" install DESTDIR="$PWD/stage" PREFIX=/opt/g BUILD="${BUILD:-build}"
    write p/a.c 'int f(int *p) { return *p; }'
    stage/opt/g/bin/vpfeat extract p
    run -0 stage/opt/g/bin/vppredict
    said "bundled model default"
    make -s -C "$ROOT" uninstall DESTDIR="$PWD/stage" PREFIX=/opt/g
    [[ -z $(find stage -type f) ]]
}

@test "a missing or malformed input is one line and status 1, and earlier output stays" {
    for file in features.csv model.json predictions.csv stops.csv; do echo earlier >$file; done
    write bad.csv loc,is_vuln 1,0 x,1
    fails_with 1 nowhere vpfeat extract nowhere
    fails_with 1 "bad.csv:3: column 'loc' holds 'x'" vptrain bad.csv
    fails_with 1 "model.json: not JSON" vppredict
    fails_with 1 nowhere stopsim replay nowhere --predictions none
    same "$(cat features.csv model.json predictions.csv stops.csv | uniq)" earlier
}

@test "misuse is status 2, with a hint" {
    fails_with 2 "did you mean --cutoff" vppredict --cutof 0.3
    fails_with 2 "did you mean extract" vpfeat extrat .
    fails_with 2 "did you mean gbm" vptrain --model gmb
    fails_with 2 "with a unit" stopsim replay "$CAMPAIGN" --window 30
    fails_with 2 "above 0" stopsim replay "$CAMPAIGN" --window 0s
}

@test "-o - sends the data to standard output and the summary to standard error" {
    run --separate-stderr -0 stopsim replay "$CAMPAIGN" --window 1m -o - -j1
    [[ ${lines[0]} == subject,fuzzer,trial,measure,window_s,epsilon,stop_s,length_s,bugs_at_stop,bugs_at_end ]]
    [[ ${#lines[@]} == 10 && ! -e stops.csv ]]
}
