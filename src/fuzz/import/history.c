#include "fuzz/import/history.h"

#include "base/text.h"

static void saved_input_clear(void *data)
{
    SavedInput *input = data;
    g_free(input->path);
}

History *history_new(void)
{
    History *history = g_new(History, 1);
    *history = (History){.instances = strings_new(),
                         .inputs = g_array_new(false, false, sizeof(SavedInput)),
                         .edges = g_array_new(false, false, sizeof(EdgeCount))};

    g_array_set_clear_func(history->inputs, saved_input_clear);
    return history;
}

void history_free(History *history)
{
    if (!history)
        return;

    g_ptr_array_unref(history->instances);
    g_array_unref(history->inputs);
    g_array_unref(history->edges);
    g_free(history);
}
