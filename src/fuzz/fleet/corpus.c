#include "fuzz/fleet/corpus.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static char *name_of(const GString *input)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)input->str, input->len);
}

static char *in_quarantine(ArtifactClass class, const char *name)
{
    return g_build_filename(QUARANTINE_FOLDER, class_files[class].name, name, NULL);
}

/* A file of another size was cut off as it was written. */
static bool is_stored(const char *folder, const char *name, const GString *input)
{
    for (ArtifactClass class = 0; class < N_ARTIFACT_CLASSES; class ++) {
        g_autofree char *stored = in_quarantine(class, name);
        if (file_exists_below(folder, stored))
            return true;
    }

    g_autofree char *path = g_build_filename(folder, CORPUS_FOLDER, name, NULL);
    return file_size(path) == (gint64)input->len;
}

bool corpus_add(const char *folder, const GString *input, bool *has_added, GError **error)
{
    g_autofree char *name = name_of(input);
    if (is_stored(folder, name, input))
        return true;

    g_autofree char *path = g_build_filename(folder, CORPUS_FOLDER, name, NULL);
    *has_added = true;
    return file_overwrite(path, input->str, input->len, error);
}

bool corpus_add_suspect(const char *folder, const GString *input, GError **error)
{
    g_autofree char *name = name_of(input);
    g_autofree char *stored = in_quarantine(ARTIFACT_CRASH, name);
    return is_stored(folder, name, input) || file_write_below(folder, stored, input, error);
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
    bool has_any = corpus_size(folder) > 0;

    for (size_t i = 0; i < G_N_ELEMENTS(fillers) && !has_any; i++) {
        g_autoptr(GString) input = g_string_new(fillers[i]);
        if (!corpus_add(folder, input, &has_any, error))
            return false;
    }
    return true;
}

size_t corpus_size(const char *folder)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, CORPUS_FOLDER "/*");
    return paths->len;
}

static void list_below(GPtrArray *stored, const char *folder, const char *part)
{
    g_autofree char *path = g_build_filename(folder, part, NULL);
    g_autoptr(GPtrArray) names = folder_files(path, NULL);

    for (guint i = 0; names && i < names->len; i++)
        g_ptr_array_add(stored, g_build_filename(part, names->pdata[i], NULL));
}

GPtrArray *corpus_list_stored(const char *folder, bool with_hangs)
{
    GPtrArray *stored = strings_new();
    list_below(stored, folder, CORPUS_FOLDER);

    for (ArtifactClass class = 0; class < N_ARTIFACT_CLASSES; class ++) {
        g_autofree char *part = in_quarantine(class, NULL);
        if (with_hangs || class != ARTIFACT_TIMEOUT)
            list_below(stored, folder, part);
    }
    return stored;
}

const char *corpus_stored_name(const char *stored)
{
    const char *name = strchr(stored, '/') + 1;
    return g_str_has_prefix(stored, QUARANTINE_FOLDER) ? strchr(name, '/') + 1 : name;
}

/* An input that is gone was moved by another worker. */
static bool move(const char *folder, const char *from, const char *to, GError **error)
{
    if (g_str_equal(from, to))
        return true;

    g_autofree char *old_path = g_build_filename(folder, from, NULL);
    g_autofree char *new_path = g_build_filename(folder, to, NULL);
    g_autofree char *parent = g_path_get_dirname(new_path);
    g_mkdir_with_parents(parent, 0777);

    if (rename(old_path, new_path) != 0 && errno != ENOENT)
        return fail(error, "%s: cannot be moved to %s: %s", old_path, new_path, g_strerror(errno));
    return true;
}

bool corpus_quarantine(const char *folder, const char *stored, ArtifactClass class, GError **error)
{
    g_autofree char *to = in_quarantine(class, corpus_stored_name(stored));
    return move(folder, stored, to, error);
}

bool corpus_release(const char *folder, const char *stored, GError **error)
{
    g_autofree char *to = g_build_filename(CORPUS_FOLDER, corpus_stored_name(stored), NULL);
    return move(folder, stored, to, error);
}

bool corpus_quarantine_copy(const char *folder, const GString *input, ArtifactClass class,
                            GError **error)
{
    g_autofree char *name = name_of(input);
    g_autofree char *stored = g_build_filename(CORPUS_FOLDER, name, NULL);
    return !file_exists_below(folder, stored) || corpus_quarantine(folder, stored, class, error);
}
