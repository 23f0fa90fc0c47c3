#include "fuzz/fleet/seed_files.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/corpus.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_ARCHIVE_BYTES ((size_t)4 << 30)
#define MAX_SEEDS 1000000
#define MAX_FOLDER_DEPTH 8
#define CHUNK_BYTES 65536

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static void list_below(const char *folder, size_t depth, GPtrArray *paths)
{
    g_autoptr(GDir) entries = depth < MAX_FOLDER_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    const char *name;

    while (entries && paths->len < MAX_SEEDS && (name = g_dir_read_name(entries))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            strings_add(paths, path);
        else if (*name != '.')
            list_below(path, depth + 1, paths);
    }
}

GPtrArray *seed_files_list(const char *folder)
{
    GPtrArray *paths = strings_new();
    list_below(folder, 0, paths);
    strings_sort(paths);
    return paths;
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

/* libarchive does not take a zip file that is only its closing record. */
static bool has_no_entry(const char *path)
{
    g_autoptr(GString) content = file_size(path) < CHUNK_BYTES ? file_read(path, NULL) : NULL;
    return content && g_str_has_prefix(content->str, "PK\5\6");
}

/* An archive's own names never become paths, so none can lead out of a folder. */
bool seed_files_unpack(const char *path, TakeSeed take, void *data, GError **error)
{
    if (has_no_entry(path))
        return true;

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

        const char *member = archive_entry_pathname(entry);
        if (!take(input, member ? member : "", data, error))
            return false;
    }

    if (status != ARCHIVE_EOF)
        return fail(error, "%s: is no whole zip file: %s", path, archive_error_string(archive));
    return true;
}
