/* Small labelled tables for the tests of learning. */
#pragma once

#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "predict/learn/dataset.h"

static inline Dataset *dataset_from_text(const char *text)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(GPtrArray) paths = strings_new();
    g_ptr_array_add(paths, g_build_filename(scratch->path, "table.csv", NULL));
    g_assert_true(file_overwrite(paths->pdata[0], text, strlen(text), NULL));

    g_autoptr(GError) error = NULL;
    Dataset *dataset = dataset_load(paths, NULL, true, &error);
    g_assert_no_error(error);
    return dataset;
}

/* The row numbers from 0, as guint32. */
static inline GArray *first_rows(size_t count)
{
    GArray *rows = g_array_new(false, false, sizeof(guint32));
    for (guint32 row = 0; row < count; row++)
        g_array_append_val(rows, row);
    return rows;
}
