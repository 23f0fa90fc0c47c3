#!/usr/bin/env bats
# A timeline is read right, or refused with the cause.
load helpers

PLOT_HEADER='# unix_time, cycles_done, map_size, unique_crashes, edges_found'

stop_and_length() {
    stopsim replay "$1" --window 10m --epsilon 0 --quiet
    columns stops.csv measure stop_s length_s | sed -n 's/^coverage,//p'
}

# fuzzbench SEPARATOR TIME EDGES TIME EDGES: a row at 900 s comes first.
fuzzbench() {
    printf '%s\n' 'benchmark|fuzzer|trial_id|time|edges_covered' 'b|f|1|900|950' "b|f|1|$2|$3" "b|f|1|$4|$5" | tr '|' "$1" >d.csv
}

@test "thousands marks are read where the table shows what they are" {
    fuzzbench ';' 1.800 1.200 2.700 1.300.000
    same "$(stop_and_length d.csv)" 2700,2700
    fuzzbench '\t' 1,800 1,200 2,700.0 1,200
    same "$(stop_and_length d.csv)" 2700,2700
    fuzzbench ';' '1 800' "1'200" '2 700' '1 200'
    same "$(stop_and_length d.csv)" 2700,2700
}

@test "a mark that could stand for decimals or thousands is refused, under any separator" {
    for separator in ';' ',' '\t'; do
        for mark in . ','; do
            fuzzbench "$separator" "\"1${mark}800\"" 960 "\"2${mark}700\"" 970
            fails_with 1 "d.csv:3: column 'time' holds '1${mark}800'" stopsim replay d.csv
        done
    done
}

@test "a row of totals is no trial" {
    fuzzbench , 1800 950 2700 950
    echo Total,,,5400,2850 >>d.csv
    run -0 stopsim replay d.csv --window 10m
    said "d.csv:5: the row names no trial"
    same "$(stop_and_length d.csv)" 1800,2700
}

@test "plot_data's clock is told by its values, whatever the heading says" {
    write out/fuzzer_stats 'start_time : 1620000000' 'last_update : 1620003605' 'run_time : 3605'
    write out/plot_data "$PLOT_HEADER" '600, 0, 1%, 0, 9' '1200, 0, 1%, 0, 9'
    same "$(stop_and_length out)" 1200,3605
    write out/plot_data "${PLOT_HEADER/unix/relative}" '1620000600, 0, 1%, 0, 9' '1620001200, 0, 1%, 0, 9'
    same "$(stop_and_length out)" 1200,3605
    echo '1800, 0, 1%, 0, 9' >>out/plot_data
    fails_with 1 "plot_data:4: mixes dates" stopsim replay out
    write out/plot_data "$PLOT_HEADER" '1620000600000, 0, 1%, 0, 9'
    fails_with 1 "not milliseconds" stopsim replay out
}

@test "the day between two runs of AFL is no flat day" {
    write out/fuzzer_stats 'start_time : 1620086400' 'last_update : 1620086700'
    write out/plot_data "$PLOT_HEADER" '1620000000, 0, 1%, 0, 1' '1620000300, 0, 1%, 0, 5' '1620086460, 0, 1%, 0, 5' '1620086700, 0, 1%, 0, 8'
    same "$(stop_and_length out)" 600,600
}

@test "rows sorted backwards, two runs in one file, and dates for ages are refused" {
    write out/plot_data "$PLOT_HEADER" {5,4,3,2,1}'00, 0, 1%, 0, 9'
    fails_with 1 "not in order of time" stopsim replay out
    write s/f/1/all.jsonl '{"elapsed_time": '{60,120,60}', "coverage": [1]}'
    fails_with 1 "all.jsonl:3: the time falls" stopsim replay s
    write s/f/1/all.jsonl '{"elapsed_time": '{60,120}', "coverage": [1]}'
    write s/f/1/crashes.csv time_s,bug 1700000090,a
    fails_with 1 "not be dates" stopsim replay s
}
