#include "predict/advice/facts.h"

#include "base/text.h"
#include "predict/features/links.h"

#include <math.h>

Facts *facts_new(const Dataset *dataset, const GPtrArray *names)
{
    Facts *facts = g_new(Facts, 1);
    *facts = (Facts){.dataset = dataset, .columns = string_map_new((GDestroyNotify)g_array_unref)};

    for (guint i = 0; i < dataset->features->len; i++) {
        const char *feature = dataset->features->pdata[i];
        if (strings_find(names, feature) < 0)
            continue;

        GArray *copy = g_array_copy(dataset->columns->pdata[i]);
        g_hash_table_insert(facts->columns, g_strdup(feature), copy);
    }
    return facts;
}

void facts_free(Facts *facts)
{
    if (!facts)
        return;

    g_hash_table_unref(facts->columns);
    g_free(facts);
}

double facts_value(const Facts *facts, const char *column, size_t row)
{
    const GArray *values = g_hash_table_lookup(facts->columns, column);
    return values ? g_array_index(values, float, row) : NAN;
}

const RowName *facts_name(const Facts *facts, size_t row)
{
    return &g_array_index(facts->dataset->names, RowName, row);
}

unsigned facts_line_number(double line)
{
    return (unsigned)fmin(fmax(line, 0), G_MAXINT);
}

double facts_lines(const Facts *facts, size_t row)
{
    double loc = g_array_index(facts->dataset->loc, float, row);
    if (isnan(loc)) {
        const RowName *name = facts_name(facts, row);
        loc = name->end_line - name->line + 1;
    }
    return fmax(loc, 1);
}

bool facts_have_links(const Facts *facts)
{
    return facts_name(facts, 0)->links != NULL;
}

GPtrArray *facts_links(const Facts *facts)
{
    size_t count = facts->dataset->rows;
    g_autofree LinkRow *rows = g_new(LinkRow, count);

    for (size_t row = 0; row < count; row++) {
        const RowName *name = facts_name(facts, row);
        rows[row] = (LinkRow){
            .file = name->file,
            .name = name->function,
            .cell = name->links ? name->links : "",
        };
    }
    return links_read(rows, count);
}

GPtrArray *facts_files(const Facts *facts)
{
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t row = 0; row < facts->dataset->rows; row++) {
        char *file = (char *)facts_name(facts, row)->file;
        if (g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
    }
    return files;
}

FunctionIndex *facts_index(const Facts *facts)
{
    FunctionIndex *index = function_index_new();

    for (size_t row = 0; row < facts->dataset->rows; row++) {
        const RowName *name = facts_name(facts, row);
        function_index_add(index, name->file, name->function, facts_line_number(name->line));
    }
    return index;
}
