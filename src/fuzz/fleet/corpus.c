#include "fuzz/fleet/corpus.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "stopping/timeline/settings.h"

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
        const char *path = paths->pdata[i];
        if (path_below(path, corpus) || file_size(path) > (gint64)MAX_SEED_BYTES)
            continue;

        g_autoptr(GString) input = file_read(path, NULL);
        if (!input)
            continue;
        if (!add_input(folder, input, has_added, error))
            return false;
    }
    return true;
}

/* Stops a little past MAX_SEED_BYTES. False when the entry is damaged. */
static bool read_entry(Archive *archive, GString *input)
{
    char chunk[CHUNK_BYTES];
    g_string_truncate(input, 0);

    while (input->len <= MAX_SEED_BYTES) {
        la_ssize_t got = archive_read_data(archive, chunk, sizeof chunk);
        if (got <= 0)
            return got == 0;
        g_string_append_len(input, chunk, got);
    }
    return true;
}

static bool unpack(const char *path, const char *folder, bool *has_added, GPtrArray *warnings,
                   GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    g_autoptr(GString) input = g_string_new(NULL);
    size_t bytes = 0;
    size_t seeds = 0;
    size_t too_large = 0;

    archive_read_support_format_zip_seekable(archive);
    int status = archive_read_open_filename(archive, path, CHUNK_BYTES);
    while (status >= ARCHIVE_WARN) {
        struct archive_entry *entry;
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            break;
        if (!read_entry(archive, input))
            break;

        bytes += input->len;
        seeds++;
        if (bytes > MAX_ARCHIVE_BYTES || seeds > MAX_SEEDS)
            return fail(error, "%s: holds over 4 GB or a million files; make it smaller", path);

        if (input->len > MAX_SEED_BYTES)
            too_large++;
        else if (!add_input(folder, input, has_added, error))
            return false;
    }

    if (too_large)
        warning_add(warnings, "%s: seeds of over 16 MB are left out: %zu", path, too_large);
    if (status != ARCHIVE_EOF)
        return fail(error, "%s: is no whole zip file: %s", path, archive_error_string(archive));
    return true;
}

static bool add_archive(const char *path, const char *folder, bool *has_added, GPtrArray *warnings,
                        GError **error)
{
    g_autofree char *digest_path = g_build_filename(folder, SEEDS_DIGEST_FILE, NULL);
    g_autofree char *digest = elf_file_digest(path);
    g_autoptr(GString) before = file_read(digest_path, NULL);
    if (!digest)
        return true;

    g_autoptr(GString) now = g_string_new(digest);
    bool is_unchanged = before && g_string_equal(before, now);
    if (is_unchanged && corpus_size(folder) > 0)
        return true;

    if (!unpack(path, folder, has_added, warnings, error))
        return false;
    return file_write(digest_path, now, error);
}

bool corpus_add_seeds(const Harness *harness, const char *folder, bool *has_added,
                      GPtrArray *warnings, GError **error)
{
    g_autofree char *seed_folder = g_strconcat(harness->path, "_seed_corpus", NULL);
    g_autofree char *seed_archive = g_strconcat(seed_folder, ".zip", NULL);
    if (!add_archive(seed_archive, folder, has_added, warnings, error))
        return false;

    if (g_file_test(seed_folder, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GPtrArray) paths = path_files(seed_folder, error);
        if (!paths)
            return false;
        if (!add_files(folder, paths, has_added, error))
            return false;
    }

    if (corpus_size(folder) > 0)
        return true;

    /* AFL++ does not start from an empty corpus. */
    g_autoptr(GString) line_end = g_string_new("\n");
    return add_input(folder, line_end, has_added, error);
}

bool corpus_collect(const Fuzzer *fuzzer, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = fuzzer->kind->list_corpus(fuzzer);
    bool has_added = false;
    return add_files(folder, paths, &has_added, error);
}

size_t corpus_size(const char *folder)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, CORPUS_FOLDER "/*");
    return paths->len;
}
