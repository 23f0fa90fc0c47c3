/* Parses vptrain's options, and turns them into a plan for training. */
#pragma once

#include "cli/cli.h"
#include "predict/learn/training.h"

/* As typed, or NULL. */
typedef struct {
    char *model, *kernel, *set;
    char *features, *scale, *eliminate;
    char *cv, *bag, *sampling, *seed;
    char *metrics, *html;
    GStrv tests;
    gboolean upsample, shuffle_labels;
} Options;

/* Also fills in the defaults that depend on other options. */
bool options_parse(Cli *cli, Options *options, GError **error);
/* `plan` starts zeroed. */
bool options_make_plan(const Options *options, TrainingPlan *plan, GError **error);
/* The names that --features stands for, or NULL for all. */
GPtrArray *options_features(const Options *options);
