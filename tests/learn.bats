#!/usr/bin/env bats
load helpers

# metric MODEL COLUMN
metric() {
    columns metrics.csv model subject "$2" | sed -n "s/^$1,all,//p"
}

@test "every model learns a signal that the baselines lack, with the same bytes for any -j" {
    labelled_table t.csv
    vptrain t.csv --model all --cv 3x2 -j1 -o one.json --metrics one.csv
    vptrain t.csv --model all --cv 3x2 -j2
    cmp one.json model.json
    cmp one.csv metrics.csv
    for model in glm svm mlp rdf gbm; do holds "$(metric $model auc) > 0.93"; done
    holds "$(metric loc auc) < 0.65 && $(metric random auc) < 0.65"
}

@test "shuffled labels leave nothing to learn" {
    labelled_table t.csv
    vptrain t.csv --model all --cv 5x2 --shuffle-labels
    for model in glm svm mlp rdf gbm; do holds "($(metric $model auc) - 0.5)^2 < 0.15^2"; done
    run -0 vppredict t.csv
    said "model.json: was trained with --shuffle-labels"
}

@test "projects left out, upsampling, a bag, RBF and a test table" {
    labelled_table t.csv
    run -0 vptrain t.csv --model svm --kernel rbf --cv subject --upsample --bag 2 --test t.csv
    said "On the test table"
    same "$(columns metrics.csv model subject data | grep 'svm.*cv')" svm,all,cv svm,p0,cv svm,p1,cv svm,p2,cv
    holds "$(metric svm auc) > 0.9"
}

@test "tables that cannot be learnt from name the cause" {
    labelled_table t.csv
    sed 's/,1$/,0/' t.csv >none.csv
    fails_with 1 "vulnerable" vptrain none.csv
    head -25 t.csv >few.csv
    fails_with 1 "only 3" vptrain few.csv
    awk -F, -v OFS=, 'NR > 1 { $1 = "p" $8 } 1' t.csv >apart.csv
    fails_with 1 "pass --sampling down" vptrain apart.csv --sampling subject --cv 2
    fails_with 1 "two projects with both classes" vptrain apart.csv --cv subject
    fails_with 1 "'is_vuln' is missing" vptrain <(echo loc && echo 1)
    fails_with 1 "has no rows" vptrain <(echo loc,is_vuln)
    fails_with 1 ":602: column 'loc'" vptrain <(cat t.csv && tail -1 t.csv | awk -F, -v OFS=, '{ $5 = "1e31" } 1')
    fails_with 1 "constant" vptrain <(echo loc,is_vuln && yes $'1,0\n1,1' | head -100)
}

@test "--cutoff, --top and --recall choose what is flagged" {
    labelled_table t.csv
    vptrain t.csv --model glm --cv subject
    vppredict t.csv --top 20%
    same "$(columns predictions.csv flagged | uniq -c | awk '{ print $1 }')" 120 480
    vppredict t.csv --cutoff 0.6
    columns predictions.csv prob_vuln flagged | awk -F, '($1 >= 0.6) != $2 { exit 1 }'
    run -0 vppredict t.csv --recall 0.9
    said "high signal"
    holds "($(columns predictions.csv function flagged | grep -c '0,1$') - 54)^2 <= 16"
}

@test "SARIF output validates against the schema" {
    needs_shared
    stb_project
    vpfeat extract stb --analyzers none
    vppredict --format sarif --top 5
    /usr/bin/python3 -m jsonschema -i predictions.sarif "$DATA/reports/schema/sarif-2.1.0.schema.json"
    same "$(jq '.runs[0].results | length' predictions.sarif)" 5
}

@test "AFL++ instruments what the allowlist names, and no more" {
    write p/a.c 'int big(char *p, int n) { int s = 0;' 'for (int i = 0; i < n; i++)' 'if (p[i] > 3) s += p[i];' 'return s; }' 'int tiny(void) { return 0; }'
    vpfeat extract p --analyzers none
    vppredict --format allowlist --top 1
    same "$(cat allowlist.txt)" "fun: big"
    AFL_LLVM_ALLOWLIST=allowlist.txt afl-clang-fast -S -emit-llvm p/a.c -o a.ll
    sed -n '/^define.*@big/,/^}/p' a.ll | grep -q __afl_area_ptr
    run -1 grep __afl_area_ptr <(sed -n '/^define.*@tiny/,/^}/p' a.ll)
}

@test "the paper's models say which analyzers did not run, and the default needs none" {
    write p/a.c 'int f(int *p) { return *p; }'
    vpfeat extract p --analyzers none
    for kind in glm svm mlp rdf gbm; do
        run -0 vppredict --model paper-$kind
        said "analyzers that did not run: flawfinder"
    done
    run -0 vppredict
    [[ $output != *warning* ]]
    fails_with 1 "did you mean paper-gbm" vppredict --model paper-gmb
}

@test "gbm reaches the paper's AUC on its table" {
    needs_shared
    vptrain "$DATA/green-fuzzing/training.csv" --model gbm --cv 10x5
    holds "$(metric gbm auc) >= 0.83"
}

@test "a bag of ten reaches 0.865 on the paper's table" {
    needs_shared
    vptrain "$DATA/green-fuzzing/training.csv" --model gbm --cv 10x5 --bag 10
    holds "$(metric gbm auc) >= 0.865"
}

@test "the bundled default is what the corpus gives, and beats function size on unseen projects" {
    vptrain --cv subject -o again.json.gz
    holds "$(metric glm auc) >= 0.80 && $(metric glm auc) - $(metric loc auc) >= 0.05 && $(metric glm recall_at_20) >= 0.65"
    holds "($(metric glm auc) - $(columns "$ROOT/models/default.metrics.csv" auc | head -1))^2 < 1e-8"
}
