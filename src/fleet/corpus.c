#include "fleet/corpus.h"

#include "base/files.h"
#include "base/text.h"
#include "binary/elf_file.h"
#include "campaign/settings.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_SEED_BYTES ((size_t)16 << 20)
#define MAX_ARCHIVE_BYTES ((size_t)4 << 30)
#define MAX_SEEDS 1000000
#define CHUNK_BYTES 65536
#define SEEDS_DIGEST_FILE "seeds.digest"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* An archive's own names are never used, so none can lead out of the folder. */
static bool add_input(const char *folder, const GString *input, bool *has_added, GError **error)
{
    g_autofree char *name =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)input->str, input->len);
    g_autofree char *path = g_build_filename(folder, CORPUS_FOLDER, name, NULL);
    if (!input->len || file_size(path) == (gint64)input->len)
        return true;

    *has_added = true;
    return file_overwrite(path, input->str, input->len, error);
}

static bool add_files(const char *folder, const GPtrArray *paths, bool *has_added, GError **error)
{
    g_autofree char *corpus = g_build_filename(folder, CORPUS_FOLDER, NULL);

    for (guint i = 0; i < paths->len; i++) {
        if (path_below(paths->pdata[i], corpus) ||
            file_size(paths->pdata[i]) > (gint64)MAX_SEED_BYTES)
            continue;

        g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
        if (input && !add_input(folder, input, has_added, error))
            return false;
    }
    return true;
}

/* Stops a little past the limit. False when the entry is damaged. */
static bool read_entry(Archive *archive, GString *input)
{
    char chunk[CHUNK_BYTES];
    la_ssize_t got = 0;

    g_string_truncate(input, 0);
    while (input->len <= MAX_SEED_BYTES &&
           (got = archive_read_data(archive, chunk, sizeof chunk)) > 0)
        g_string_append_len(input, chunk, got);
    return got >= 0;
}

static bool unpack(const char *path, const char *folder, bool *has_added, GPtrArray *warnings,
                   GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    g_autoptr(GString) input = g_string_new(NULL);
    struct archive_entry *entry;
    size_t bytes = 0, seeds = 0, too_large = 0;

    archive_read_support_format_zip_seekable(archive);
    int state = archive_read_open_filename(archive, path, CHUNK_BYTES);
    while (state >= ARCHIVE_WARN &&
           (state = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF &&
           state >= ARCHIVE_WARN) {
        if (!read_entry(archive, input))
            break;

        bytes += input->len;
        if (bytes > MAX_ARCHIVE_BYTES || ++seeds > MAX_SEEDS)
            return fail(error, "%s: holds over 4 GB or a million files; make it smaller", path);
        if (input->len > MAX_SEED_BYTES)
            too_large++;
        else if (!add_input(folder, input, has_added, error))
            return false;
    }

    if (too_large)
        warning_add(warnings, "%s: seeds of over 16 MB are left out: %zu", path, too_large);
    return state == ARCHIVE_EOF ||
           fail(error, "%s: is no whole zip file: %s", path, archive_error_string(archive));
}

static bool add_archive(const char *path, const char *folder, bool *has_added, GPtrArray *warnings,
                        GError **error)
{
    g_autofree char *digest_path = g_build_filename(folder, SEEDS_DIGEST_FILE, NULL);
    g_autofree char *digest = elf_file_digest(path);
    g_autoptr(GString) before = file_read(digest_path, NULL);
    g_autoptr(GString) now = g_string_new(digest);
    if (!digest || (before && g_string_equal(before, now) && corpus_size(folder)))
        return true;

    return unpack(path, folder, has_added, warnings, error) && file_write(digest_path, now, error);
}

bool corpus_add_seeds(const Harness *harness, const char *folder, bool *has_added,
                      GPtrArray *warnings, GError **error)
{
    g_autofree char *loose = g_strconcat(harness->path, "_seed_corpus", NULL);
    g_autofree char *packed = g_strconcat(loose, ".zip", NULL);
    if (!add_archive(packed, folder, has_added, warnings, error))
        return false;

    if (g_file_test(loose, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GPtrArray) paths = path_files(loose, error);
        if (!paths || !add_files(folder, paths, has_added, error))
            return false;
    }

    /* AFL++ does not start from nothing. */
    g_autoptr(GString) line_end = g_string_new("\n");
    return corpus_size(folder) || add_input(folder, line_end, has_added, error);
}

bool corpus_harvest(const Fuzzer *fuzzer, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = fuzzer->kind->list_corpus(fuzzer);
    return add_files(folder, paths, &(bool){0}, error);
}

size_t corpus_size(const char *folder)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, CORPUS_FOLDER "/*");
    return paths->len;
}
