#include "fuzz/fleet/seeds.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/fleet/corpus.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_ARCHIVE_BYTES ((size_t)4 << 30)
#define MAX_SEEDS 1000000
#define MAX_FOLDER_DEPTH 8
#define CHUNK_BYTES 65536
#define SEEDS_DIGEST_FILE "seeds.digest"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    const char *folder;
    bool has_added;
    size_t too_large;
} Seeding;

/* Hidden files are seeds too, but hidden folders such as .git are not. Links are followed. */
static void list_seeds(const char *folder, size_t depth, GPtrArray *paths)
{
    g_autoptr(GDir) entries = depth < MAX_FOLDER_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    const char *name;

    while (entries && paths->len < MAX_SEEDS && (name = g_dir_read_name(entries))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            strings_add(paths, path);
        else if (*name != '.')
            list_seeds(path, depth + 1, paths);
    }
}

char *seeds_digest(const char *target)
{
    g_autofree char *seeds = g_strconcat(target, "_seed_corpus", NULL);
    g_autoptr(GPtrArray) paths = strings_new();
    list_seeds(seeds, 0, paths);
    g_ptr_array_add(paths, g_strconcat(seeds, ".zip", NULL));
    strings_sort(paths);

    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        g_string_append_printf(list, "%s %" G_GINT64_FORMAT "\n", path_name(paths->pdata[i]),
                               file_size(paths->pdata[i]));
    return text_digest(list->str, list->len);
}

static bool add_folder(Seeding *seeding, const char *seeds, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    list_seeds(seeds, 0, paths);

    for (guint i = 0; i < paths->len; i++) {
        if (file_size(paths->pdata[i]) > (gint64)MAX_INPUT_BYTES) {
            seeding->too_large++;
            continue;
        }

        g_autoptr(GString) input = file_read(paths->pdata[i], error);
        if (!input || !corpus_add(seeding->folder, input, &seeding->has_added, error))
            return false;
    }
    return true;
}

/* Stops a little past MAX_INPUT_BYTES. False when the entry is damaged. */
static bool read_entry(Archive *archive, GString *input)
{
    char chunk[CHUNK_BYTES];
    g_string_truncate(input, 0);

    while (input->len <= MAX_INPUT_BYTES) {
        la_ssize_t got = archive_read_data(archive, chunk, sizeof chunk);
        if (got <= 0)
            return got == 0;
        g_string_append_len(input, chunk, got);
    }
    return true;
}

/* An archive's own names are never used, so none can lead out of the folder. */
static bool unpack(Seeding *seeding, const char *path, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    g_autoptr(GString) input = g_string_new(NULL);
    size_t bytes = 0;
    size_t seeds = 0;

    archive_read_support_format_zip_seekable(archive);
    int status = archive_read_open_filename(archive, path, CHUNK_BYTES);
    while (status >= ARCHIVE_WARN) {
        struct archive_entry *entry;
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN || !read_entry(archive, input))
            break;

        bytes += input->len;
        seeds++;
        if (bytes > MAX_ARCHIVE_BYTES || seeds > MAX_SEEDS)
            return fail(error, "%s: holds over 4 GB or a million files; make it smaller", path);

        if (input->len > MAX_INPUT_BYTES)
            seeding->too_large++;
        else if (!corpus_add(seeding->folder, input, &seeding->has_added, error))
            return false;
    }

    if (status != ARCHIVE_EOF)
        return fail(error, "%s: is no whole zip file: %s", path, archive_error_string(archive));
    return true;
}

/* libarchive does not take a zip file that is only its closing record. */
static bool has_no_entry(const char *path)
{
    g_autoptr(GString) content = file_size(path) < CHUNK_BYTES ? file_read(path, NULL) : NULL;
    return content && g_str_has_prefix(content->str, "PK\5\6");
}

static bool add_archive(Seeding *seeding, const char *path, GError **error)
{
    g_autofree char *digest_path = g_build_filename(seeding->folder, SEEDS_DIGEST_FILE, NULL);
    g_autofree char *digest = elf_file_digest(path);
    g_autoptr(GString) before = file_read(digest_path, NULL);
    if (!digest || has_no_entry(path))
        return true;

    g_autoptr(GString) now = g_string_new(digest);
    bool is_unchanged = before && g_string_equal(before, now);
    if (is_unchanged && corpus_size(seeding->folder) > 0)
        return true;

    return unpack(seeding, path, error) && file_write(digest_path, now, error);
}

bool seeds_add(const char *target, const char *folder, bool *has_added, GPtrArray *warnings,
               GError **error)
{
    g_autofree char *seeds = g_strconcat(target, "_seed_corpus", NULL);
    g_autofree char *archive = g_strconcat(seeds, ".zip", NULL);
    Seeding seeding = {.folder = folder};

    if (!add_archive(&seeding, archive, error) || !add_folder(&seeding, seeds, error))
        return false;

    if (seeding.too_large)
        warning_add(warnings, "%s: seeds of over 16 MB are left out: %zu", seeds,
                    seeding.too_large);
    if (seeding.has_added)
        *has_added = true;
    return true;
}
