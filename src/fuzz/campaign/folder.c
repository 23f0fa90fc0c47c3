#include "fuzz/campaign/folder.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/campaign/status_file.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define UNFINISHED_SUFFIX ".part"
#define TABLES CRASHES_FILE ",timeouts.csv,ooms.csv," SCHEDULE_FILE "," BINARIES_FILE
/* These are written again, or read for what they name. */
#define PLAIN_PARTS "{" SETTINGS_FILE "," BLOCKS_FILE "," TABLES "," REPORTS_FOLDER "/*.txt}"
/* Archiving moves only what is ours. The user may keep other things in the folder, such as the
 * fuzzer's corpus. */
#define MOVED_PARTS                                                                                \
    "{" RESULT_FILE "," STATUS_FILE "," COVERAGE_FILE "*," BLOCKS_FILE "," TABLES                  \
    "," REPORTS_FOLDER "," INPUTS_FOLDER ",timeouts,ooms," PENDING_FOLDER "," UNCLAIMED_FOLDER     \
    ",fuzzer*.log*," INSTANCES_FOLDER "/*.*," INSTANCES_FOLDER "/stacks}"
#define COPIED_PARTS "{" SETTINGS_FILE "," PREDICTIONS_FILE "}"

/* Is there a file that matches, and is not empty? */
static bool has_any(const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, pattern);

    for (guint i = 0; i < paths->len; i++)
        if (file_size(paths->pdata[i]) > 0)
            return true;
    return false;
}

/* The timeline can be read through gzip or xz. Any other part must be there in plain form. */
static bool is_unreadable(const char *compressed_path)
{
    const char *suffix = strrchr(compressed_path, '.');
    g_autofree char *plain = g_strndup(compressed_path, suffix - compressed_path);

    if (g_str_equal(path_name(plain), COVERAGE_FILE))
        return text_is_one_of(suffix, ".bz2 .zst .zip");
    return !g_file_test(plain, G_FILE_TEST_EXISTS);
}

static bool check_none_is_compressed(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, "{" PLAIN_PARTS ".{gz,xz}," COVERAGE_FILE
                                                     ".*," PLAIN_PARTS ".{bz2,zst,zip}}");

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_unreadable(path))
            return fail(error, "%s: is compressed; unpack it to go on with this campaign", path);
    }
    return true;
}

static bool was_sampled(const char *folder)
{
    g_autofree char *path = folder_find(folder, "{" RESULT_FILE "," STATUS_FILE "}");
    if (!path)
        return false;

    g_autoptr(Status) status = status_read(path, NULL);
    return status && status->elapsed_s > 0;
}

/* The part that once had content and is gone, or NULL. */
static const char *missing_part(const char *folder)
{
    bool has_samples = has_any(folder, COVERAGE_FILE "{,.gz,.xz}");

    if (!has_samples && was_sampled(folder))
        return COVERAGE_FILE;
    if (has_samples && !has_any(folder, BLOCKS_FILE))
        return BLOCKS_FILE;
    if (!has_any(folder, CRASHES_FILE) &&
        has_any(folder, "{" REPORTS_FOLDER "/*.txt," INPUTS_FOLDER "/*}"))
        return CRASHES_FILE;
    return NULL;
}

bool folder_check_parts(const char *folder, GError **error)
{
    if (!check_none_is_compressed(folder, error))
        return false;

    if (!settings_exist(folder)) {
        if (!has_any(folder, "{ft_cov_*," BLOCKS_FILE "," CRASHES_FILE "," COVERAGE_FILE "*}"))
            return true;
        return fail(
            error,
            "%s: holds a campaign that vpfuzz did not record, or has lost its " SETTINGS_FILE
            "; choose another -o",
            folder);
    }

    const char *missing = missing_part(folder);
    if (missing)
        return fail(error,
                    "%s/%s: is missing or empty; put it back to go on with this campaign, "
                    "or choose another -o",
                    folder, missing);
    return true;
}

bool folder_is_half_archived(const char *folder)
{
    g_autoptr(GPtrArray) unfinished = folder_glob(folder, BUILDS_FOLDER "/*" UNFINISHED_SUFFIX);
    return unfinished->len > 0;
}

static bool move(const char *from, const char *to, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(to);
    g_mkdir_with_parents(parent, 0777);

    if (rename(from, to) != 0)
        return fail(error, "%s: cannot be moved to %s: %s", from, to, g_strerror(errno));
    return true;
}

static bool fill_archive(const char *folder, const char *archive, GError **error)
{
    g_autoptr(GPtrArray) copied = folder_glob(folder, COPIED_PARTS);
    for (guint i = 0; i < copied->len; i++) {
        g_autoptr(GString) content = file_read(copied->pdata[i], error);
        if (!content)
            return false;
        if (!file_write_below(archive, path_name(copied->pdata[i]), content, error))
            return false;
    }

    g_autoptr(GPtrArray) moved = folder_glob(folder, MOVED_PARTS);
    for (guint i = 0; i < moved->len; i++) {
        const char *from = moved->pdata[i];
        g_autofree char *to = g_build_filename(archive, from + strlen(folder), NULL);
        if (!move(from, to, error))
            return false;
    }
    return true;
}

char *folder_archive_path(const char *folder, size_t number)
{
    return g_strdup_printf("%s/" BUILDS_FOLDER "/%zu", folder, number);
}

/* A user may have deleted older ones, and their numbers are not used again. */
size_t folder_last_archive(const char *folder)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, BUILDS_FOLDER "/*");
    size_t last = 0;

    for (guint i = 0; i < paths->len; i++) {
        guint64 number = 0;
        g_ascii_string_to_unsigned(path_name(paths->pdata[i]), 10, 1, G_MAXINT, &number, NULL);
        last = MAX(last, number);
    }
    return last;
}

/* The archive gets its final name last, so that a move that was cut off can be told. */
char *folder_archive(const char *folder, GError **error)
{
    g_autofree char *archive = folder_archive_path(folder, folder_last_archive(folder) + 1);
    g_autofree char *unfinished = g_strconcat(archive, UNFINISHED_SUFFIX, NULL);

    if (!fill_archive(folder, unfinished, error))
        return NULL;
    if (!move(unfinished, archive, error))
        return NULL;
    return g_steal_pointer(&archive);
}
