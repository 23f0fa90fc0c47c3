#include "fuzz/fleet/origins.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"

#define COLUMNS "input source origin edges"

enum {
    COLUMN_INPUT,
    COLUMN_SOURCE,
    COLUMN_ORIGIN,
    COLUMN_EDGES,
    N_COLUMNS
};

static const char *const source_names[N_SOURCES] = {
    [SOURCE_PROJECT] = "project",
    [SOURCE_SEEDS] = "seeds",
    [SOURCE_SHIFTED] = "shifted",
    [SOURCE_OTHER_BUILD] = "other_build",
    [SOURCE_OTHER_TARGET] = "other_target",
    [SOURCE_OWN_SEEDS] = "own_seeds",
    [SOURCE_BUG] = "bug",
};

/* Returns whether that says anything new. */
static bool remember(Origins *origins, const char *name, const char *origin, bool is_permanent)
{
    bool is_new = is_permanent && g_hash_table_add(origins->permanent, g_strdup(name));
    if (!*origin || g_hash_table_contains(origins->origins, name))
        return is_new;

    g_hash_table_insert(origins->origins, g_strdup(name), g_strdup(origin));
    return true;
}

static bool read_rows(Origins *origins, GError **error)
{
    int columns[N_COLUMNS];
    g_autoptr(TableReader) table = table_open(origins->path, "input", error);
    if (!table || !table_require(table, COLUMNS, columns, error))
        return false;

    /* Workers that begin the file at once each write a header, which then passes for a row. */
    while (table_next(table, error)) {
        const char *source = table_text(table, columns[COLUMN_SOURCE]);
        remember(origins, table_text(table, columns[COLUMN_INPUT]),
                 table_text(table, columns[COLUMN_ORIGIN]),
                 g_ascii_strcasecmp(source, source_names[SOURCE_OWN_SEEDS]) == 0 ||
                     g_ascii_strcasecmp(source, source_names[SOURCE_BUG]) == 0);
    }
    return !table_failed(table);
}

Origins *origins_load(const char *folder, GError **error)
{
    g_autoptr(Origins) origins = g_new(Origins, 1);
    *origins = (Origins){.path = g_build_filename(folder, ORIGINS_FILE, NULL),
                         .origins = string_map_new(g_free),
                         .permanent = string_map_new(NULL),
                         .unsaved = g_string_new(NULL)};

    if (file_drop_cut_line(origins->path) && !read_rows(origins, error))
        return NULL;
    return g_steal_pointer(&origins);
}

void origins_free(Origins *origins)
{
    if (!origins)
        return;

    g_free(origins->path);
    g_hash_table_unref(origins->origins);
    g_hash_table_unref(origins->permanent);
    g_string_free(origins->unsaved, true);
    g_free(origins);
}

void origins_note(Origins *origins, const char *name, Source source, const char *origin,
                  double edges)
{
    g_autofree char *valid = g_utf8_make_valid(origin, -1);
    g_autofree char *printable = text_printable(valid);
    if (!remember(origins, name, printable, source >= N_TRIED_SOURCES))
        return;

    table_put_text(origins->unsaved, name);
    table_put_text(origins->unsaved, source_names[source]);
    table_put_text(origins->unsaved, printable);
    table_put_number(origins->unsaved, edges);
    table_end_row(origins->unsaved);
}

bool origins_save(Origins *origins, GError **error)
{
    if (!origins->unsaved->len)
        return true;

    g_autoptr(GString) text = g_string_new(NULL);
    if (file_size(origins->path) == 0)
        table_put_header(text, COLUMNS);
    g_string_append(text, origins->unsaved->str);

    g_string_truncate(origins->unsaved, 0);
    return file_append(origins->path, text->str, error);
}
