/* The usual script fails on a path with a blank, and puts a shell between us and the fuzzer. So it
 * is run only once, beside a stand-in for its binary that tells what it was given. */
#include "fuzz/fleet/fuzztest.h"

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/fuzzers/invocation.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_LIMIT_S 30
/* Should a script reach the real binary after all, this makes that end. */
#define LAST_WORD "-runs=0"
/* The stand-in tells through a pipe, since the environment may hold secrets. */
#define MARK "greenfuzz-stand-in"
#define STAND_IN                                                                                   \
    "#!/bin/sh\nprintf '%s\\0' '' " MARK " \"$@\" " MARK "\nenv -0\nprintf '%s\\0' " MARK "\n"

char *fuzztest_binary(const char *script)
{
    const char *mark = strchr(path_name(script), '@');
    if (!mark)
        return NULL;

    g_autofree char *binary = g_strndup(script, mark - script);
    g_autoptr(GMappedFile) file = g_mapped_file_new(script, false, NULL);
    bool is_script = file && g_mapped_file_get_length(file) > strlen("#!") &&
                     memcmp(g_mapped_file_get_contents(file), "#!", strlen("#!")) == 0;
    if (!is_script || !g_file_test(binary, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_steal_pointer(&binary);
}

bool fuzztest_has_scripts(const char *binary)
{
    g_autoptr(GPtrArray) paths = prefix_glob(binary, "@*");

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *behind = fuzztest_binary(paths->pdata[i]);
        if (behind)
            return true;
    }
    return false;
}

static bool write_program(const char *path, const char *text, GError **error)
{
    if (!file_overwrite(path, text, strlen(text), error))
        return false;
    chmod(path, 0700);
    return true;
}

/* The strings after so many marks, with the real folder in place of the stand-in's. */
static GPtrArray *read_told(const GString *output, size_t part, const char *own_folder,
                            const char *folder)
{
    GPtrArray *strings = strings_new();
    size_t marks = 0;

    for (size_t at = 0; at < output->len; at += strlen(output->str + at) + 1) {
        if (g_str_equal(output->str + at, MARK)) {
            marks++;
        } else if (marks == part) {
            GString *string = g_string_new(output->str + at);
            g_string_replace(string, own_folder, folder, 0);
            g_ptr_array_add(strings, g_string_free(string, false));
        }
    }
    return strings;
}

static GString *run_beside(const char *script, const char *stand_in, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(stand_in);
    g_autofree char *copy = g_build_filename(folder, path_name(script), NULL);
    g_autoptr(GString) text = file_read(script, error);
    if (!text || !write_program(copy, text->str, error) ||
        !write_program(stand_in, STAND_IN, error))
        return NULL;

    GString *output =
        process_run((const char *[]){copy, LAST_WORD, NULL}, folder, SCRIPT_LIMIT_S, error);
    if (!output)
        g_prefix_error(error, "%s: ", script);
    return output;
}

static bool make_executable(const char *binary, GError **error)
{
    struct stat facts;
    if (access(binary, X_OK) == 0)
        return true;
    if (stat(binary, &facts) != 0 || chmod(binary, facts.st_mode | S_IXUSR) != 0)
        return fail(error, "%s: cannot be made executable: %s", binary, g_strerror(errno));
    return true;
}

GStrv fuzztest_words(const char *script, GStrv *environment, GError **error)
{
    g_autofree char *binary = fuzztest_binary(script);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch || !make_executable(binary, error))
        return NULL;

    g_autofree char *stand_in = g_build_filename(scratch->path, path_name(binary), NULL);
    g_autoptr(GString) output = run_beside(script, stand_in, error);
    if (!output)
        return NULL;

    g_autoptr(GPtrArray) words = read_told(output, 1, scratch->path, folder);
    int own = strings_find(words, LAST_WORD);
    if (own < 0)
        return fail_null(error, "%s: does not pass its arguments on to the %s beside it", script,
                         path_name(binary));

    g_autoptr(GPtrArray) settings = read_told(output, 2, scratch->path, folder);
    g_ptr_array_add(settings, NULL);
    *environment = environment_with(*environment, (GStrv)settings->pdata);

    g_ptr_array_remove_index(words, own);
    g_ptr_array_insert(words, 0, g_strdup(binary));
    g_ptr_array_add(words, NULL);
    return g_strdupv((GStrv)words->pdata);
}
