#include "fuzz/fleet/corpus.h"

#include "base/files.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

const char *const shelf_names[N_SHELVES + 1] = {
    [SHELF_CRASH] = "crash",        [SHELF_TIMEOUT] = "timeout", [SHELF_OOM] = "oom",
    [SHELF_SLOW] = "slow",          [SHELF_CUT] = "cut",         [SHELF_SPARE] = "spare",
    [SHELF_CORPUS] = CORPUS_FOLDER,
};

char *corpus_name_of(const GString *input)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)input->str, input->len);
}

bool corpus_is_own_name(const char *name)
{
    /* honggfuzz names its finds by two checksums and the size. */
    return (strlen(name) == SHA1_DIGITS && strspn(name, "0123456789abcdef") == SHA1_DIGITS) ||
           g_str_has_suffix(name, ".honggfuzz.cov");
}

char *corpus_stored_path(Shelf shelf, const char *name)
{
    return g_build_filename(shelf == SHELF_CORPUS ? "" : QUARANTINE_FOLDER, shelf_names[shelf],
                            name, NULL);
}

const char *corpus_stored_name(const char *stored)
{
    const char *name = strchr(stored, '/') + 1;
    return g_str_has_prefix(stored, QUARANTINE_FOLDER) ? strchr(name, '/') + 1 : name;
}

Shelf corpus_shelf(const char *stored)
{
    for (Shelf shelf = 0; shelf < SHELF_CORPUS; shelf++) {
        g_autofree char *start = corpus_stored_path(shelf, "/");
        if (g_str_has_prefix(stored, start))
            return shelf;
    }
    return SHELF_CORPUS;
}

/* A cut input does not count, since it is only there to be run once. */
static Shelf shelf_of(const char *folder, const char *name)
{
    for (Shelf shelf = 0; shelf < N_SHELVES; shelf++) {
        g_autofree char *stored = corpus_stored_path(shelf, name);
        if (shelf != SHELF_CUT && file_exists_below(folder, stored))
            return shelf;
    }
    return N_SHELVES;
}

bool corpus_has(const char *folder, const char *name)
{
    return shelf_of(folder, name) != N_SHELVES;
}

bool corpus_add(const char *folder, const GString *input, bool *has_added, GError **error)
{
    g_autofree char *name = corpus_name_of(input);
    g_autofree char *path = g_build_filename(folder, CORPUS_FOLDER, name, NULL);
    Shelf shelf = shelf_of(folder, name);

    /* A file of another size was cut off as it was written. */
    if (shelf < SHELF_CORPUS || (shelf == SHELF_CORPUS && file_size(path) == (gint64)input->len))
        return true;

    *has_added = true;
    return file_overwrite(path, input->str, input->len, error);
}

bool corpus_add_suspect(const char *folder, const GString *input, GError **error)
{
    g_autofree char *name = corpus_name_of(input);
    g_autofree char *stored = corpus_stored_path(SHELF_CRASH, name);
    return corpus_has(folder, name) || file_write_below(folder, stored, input, error);
}

bool corpus_collect(const Fuzzer *fuzzer, const char *folder, GError **error)
{
    g_autofree char *corpus = g_build_filename(folder, CORPUS_FOLDER, NULL);
    g_autoptr(GPtrArray) paths = fuzzer->kind->list_corpus(fuzzer);
    bool has_added = false;

    for (guint i = 0; i < paths->len; i++) {
        if (path_below(paths->pdata[i], corpus))
            continue;

        g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
        if (input && !corpus_add(folder, input, &has_added, error))
            return false;
    }
    return true;
}

/* The first that is not in quarantine is taken. */
bool corpus_fill_if_empty(const char *folder, GError **error)
{
    static const char *const fillers[] = {"\n", "0", "a line of text\n"};
    bool has_any = corpus_count(folder, SHELF_CORPUS) > 0;

    for (size_t i = 0; i < G_N_ELEMENTS(fillers) && !has_any; i++) {
        g_autoptr(GString) input = g_string_new(fillers[i]);
        if (!corpus_add(folder, input, &has_any, error))
            return false;
    }
    return true;
}

GPtrArray *corpus_list(const char *folder, Shelf shelf)
{
    g_autofree char *part = corpus_stored_path(shelf, NULL);
    g_autofree char *path = g_build_filename(folder, part, NULL);
    g_autoptr(GPtrArray) names = folder_files(path, NULL);
    GPtrArray *stored = strings_new();

    for (guint i = 0; names && i < names->len; i++)
        g_ptr_array_add(stored, g_build_filename(part, names->pdata[i], NULL));
    return stored;
}

size_t corpus_count(const char *folder, Shelf shelf)
{
    g_autoptr(GPtrArray) stored = corpus_list(folder, shelf);
    return stored->len;
}

GPtrArray *corpus_list_crashes(const char *folder, bool takes_all)
{
    g_autoptr(GPtrArray) saved = folder_glob(folder, INPUTS_FOLDER "/*");
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < saved->len; i++) {
        g_autofree char *report =
            g_strdup_printf(REPORTS_FOLDER "/%s.txt", path_name(saved->pdata[i]));
        bool has_report = file_exists_below(folder, report);
        if (has_report || takes_all)
            g_ptr_array_insert(paths, has_report ? 0 : -1, g_strdup(saved->pdata[i]));
    }
    return paths;
}

bool corpus_move(const char *folder, const char *stored, Shelf shelf, GError **error)
{
    g_autofree char *to = corpus_stored_path(shelf, corpus_stored_name(stored));
    if (g_str_equal(stored, to) || !file_exists_below(folder, stored))
        return true;

    g_autofree char *old_path = g_build_filename(folder, stored, NULL);
    g_autofree char *new_path = g_build_filename(folder, to, NULL);
    g_autofree char *parent = g_path_get_dirname(new_path);
    g_mkdir_with_parents(parent, 0777);

    if (rename(old_path, new_path) != 0 && errno != ENOENT)
        return fail(error, "%s: cannot be moved to %s: %s", old_path, new_path, g_strerror(errno));
    return true;
}

bool corpus_move_copy(const char *folder, const GString *input, Shelf shelf, GError **error)
{
    g_autofree char *name = corpus_name_of(input);
    g_autofree char *stored = corpus_stored_path(SHELF_CORPUS, name);
    return corpus_move(folder, stored, shelf, error);
}
