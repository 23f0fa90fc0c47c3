#include "fuzz/fleet/seeds.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/origins.h"
#include "fuzz/fleet/seed_files.h"

#include <math.h>

#define SEEDS_DIGEST_FILE "seeds.digest"

typedef struct {
    const char *folder;
    Origins *origins;
    bool has_added;
    size_t too_large;
} Seeding;

char *seeds_digest(const char *target)
{
    g_autofree char *seeds = g_strconcat(target, "_seed_corpus", NULL);
    g_autoptr(GPtrArray) paths = seed_files_list(seeds);
    g_ptr_array_add(paths, g_strconcat(seeds, ".zip", NULL));

    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        g_string_append_printf(list, "%s %" G_GINT64_FORMAT "\n", path_name(paths->pdata[i]),
                               file_size(paths->pdata[i]));
    return text_digest(list->str, list->len);
}

static bool add_seed(const GString *input, const char *origin, void *data, GError **error)
{
    Seeding *seeding = data;
    if (input->len > MAX_INPUT_BYTES) {
        seeding->too_large++;
        return true;
    }

    g_autofree char *name = corpus_name_of(input);
    origins_note(seeding->origins, name, SOURCE_OWN_SEEDS, origin, NAN);
    return corpus_add(seeding->folder, input, &seeding->has_added, error);
}

static bool add_folder(Seeding *seeding, const char *seeds, GError **error)
{
    g_autoptr(GPtrArray) paths = seed_files_list(seeds);

    for (guint i = 0; i < paths->len; i++) {
        if (file_size(paths->pdata[i]) > (gint64)MAX_INPUT_BYTES) {
            seeding->too_large++;
            continue;
        }

        g_autoptr(GString) input = file_read(paths->pdata[i], error);
        if (!input || !add_seed(input, path_below(paths->pdata[i], seeds), seeding, error))
            return false;
    }
    return origins_save(seeding->origins, error);
}

static bool add_archive(Seeding *seeding, const char *path, GError **error)
{
    g_autofree char *digest = elf_file_digest(path);
    if (!digest)
        return true;

    g_autoptr(GString) before = file_read_or_empty(seeding->folder, SEEDS_DIGEST_FILE);
    g_autoptr(GString) now = g_string_new(digest);
    if (g_string_equal(before, now) && corpus_count(seeding->folder, SHELF_CORPUS) > 0 &&
        file_exists_below(seeding->folder, ORIGINS_FILE))
        return true;

    return seed_files_unpack(path, add_seed, seeding, error) &&
           origins_save(seeding->origins, error) &&
           file_write_below(seeding->folder, SEEDS_DIGEST_FILE, now, error);
}

bool seeds_add(const char *target, const char *folder, bool *has_added, GPtrArray *warnings,
               GError **error)
{
    g_autofree char *seeds = g_strconcat(target, "_seed_corpus", NULL);
    g_autofree char *archive = g_strconcat(seeds, ".zip", NULL);
    g_autoptr(Origins) origins = origins_load(folder, error);
    Seeding seeding = {.folder = folder, .origins = origins};

    if (!origins || !add_archive(&seeding, archive, error) || !add_folder(&seeding, seeds, error))
        return false;

    if (seeding.too_large)
        warning_add(warnings, "%s: seeds of over 16 MB are left out: %zu", seeds,
                    seeding.too_large);
    if (seeding.has_added)
        *has_added = true;
    return true;
}
