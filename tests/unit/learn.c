#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "predict/learn/model.h"
#include "stats/roc.h"

#define ROWS 200

static void auc_counts_pairs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    double scores[ROWS], wins = 0, pairs = 0;
    uint8_t labels[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = i % 7 == 0;
        scores[i] = g_rand_int_range(random, 0, 8 + 3 * labels[i]) / 10.0;
    }
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; labels[i] && j < ROWS; j++) {
            pairs += !labels[j];
            wins += labels[j] ? 0 : (scores[i] > scores[j]) + 0.5 * (scores[i] == scores[j]);
        }
    g_assert_cmpfloat_with_epsilon(roc_measure(scores, labels, ROWS).figures[ROC_AUC], wins / pairs,
                                   1e-12);
}

static void a_saved_model_predicts_the_same(const void *data)
{
    const Learner *learner = data;
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(GPtrArray) paths = strings_new();
    g_ptr_array_add(paths, g_build_filename(scratch->path, "file", NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GString) table = g_string_new("loc,other,is_vuln\n");
    for (int i = 0; i < ROWS; i++) {
        g_string_append_printf(table, "%f,", g_rand_double(random) + (i % 3 == 0) / 2.0);
        g_string_append_printf(table, i % 11 ? "%d,%d\n" : "%.0d,%d\n", i % 11, i % 3 == 0);
    }
    g_assert_true(file_write(paths->pdata[0], table, NULL));
    g_autoptr(Dataset) dataset = dataset_load(paths, NULL, true, NULL);
    g_autoptr(Model) model =
        model_fit(dataset, learner, learner->grid, &(Recipe){SAMPLING_DOWN, 2, true, 1}, 2);
    g_autoptr(GString) saved = model_to_json(model);
    g_assert_true(file_write(paths->pdata[0], saved, NULL));
    g_autoptr(Model) loaded = model_load(paths->pdata[0], NULL);
    g_autofree double *before = model_score(model, dataset, 1),
                      *after = model_score(loaded, dataset, 2);
    g_assert_cmpmem(before, ROWS * sizeof *before, after, ROWS * sizeof *after);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/learn/auc", auc_counts_pairs);
    for (size_t i = 0; i < N_LEARNERS; i++) {
        g_autofree char *name = g_strconcat("/learn/saved/", learners[i]->name, NULL);
        g_test_add_data_func(name, learners[i], a_saved_model_predicts_the_same);
    }
    return g_test_run();
}
