/* Draws the rows that one fit trains on, with equally many of each class (Green Fuzzing, section
 * 4.2.3), and preprocesses them. */
#pragma once

#include "predict/learn/learner.h"

typedef enum {
    /* As many of the commoner class as there are of the rarer, as in the paper. */
    SAMPLING_DOWN,
    /* The rarer class is drawn again until it is as common. */
    SAMPLING_UP,
    /* Ours: down within each project, so that no model gains by learning a row's project. */
    SAMPLING_SUBJECT
} Sampling;

/* How the samples of a model are made. */
typedef struct {
    Sampling sampling;
    size_t bag;     /* the number of samples, whose fits are averaged */
    bool eliminate; /* whether rare and correlated features are dropped */
    guint64 seed;
} Recipe;

typedef struct {
    GArray *kept; /* KeptFeature */
    Matrix matrix;
    guint8 *labels;
    guint64 seed, number;
} TrainingSample;

/* Draws from `rows`, an array of guint32. The seed and `number` decide all random choices. */
TrainingSample *training_sample_new(const Dataset *dataset, const GArray *rows,
                                    const Recipe *recipe, guint64 number);
void training_sample_free(TrainingSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrainingSample, training_sample_free)

/* The same sample and setting always give the same predictor. */
void *training_sample_fit(const TrainingSample *sample, const Learner *learner,
                          const Setting *setting);
