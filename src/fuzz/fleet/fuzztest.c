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
#define STAND_IN "#!/bin/sh\nprintf '%s\\0' \"$@\" >\"$0.words\"\nenv -0 >\"$0.environment\"\n"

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

/* The strings that the stand-in wrote, with the real folder in place of its own. */
static GPtrArray *read_told(const char *stand_in, const char *suffix, const char *folder)
{
    g_autofree char *path = g_strconcat(stand_in, suffix, NULL);
    g_autofree char *own_folder = g_path_get_dirname(stand_in);
    g_autoptr(GString) told = file_read(path, NULL);
    GPtrArray *strings = strings_new();

    for (size_t at = 0; told && at < told->len; at += strlen(told->str + at) + 1) {
        GString *string = g_string_new(told->str + at);
        g_string_replace(string, own_folder, folder, 0);
        g_ptr_array_add(strings, g_string_free(string, false));
    }
    return strings;
}

static bool run_beside(const char *script, const char *stand_in, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(stand_in);
    g_autofree char *copy = g_build_filename(folder, path_name(script), NULL);
    g_autoptr(GString) text = file_read(script, error);
    if (!text || !write_program(copy, text->str, error) ||
        !write_program(stand_in, STAND_IN, error))
        return false;

    g_autoptr(GString) output =
        process_run((const char *[]){copy, LAST_WORD, NULL}, folder, SCRIPT_LIMIT_S, error);
    if (!output)
        g_prefix_error(error, "%s: ", script);
    return output != NULL;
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
    if (!run_beside(script, stand_in, error))
        return NULL;

    g_autoptr(GPtrArray) words = read_told(stand_in, ".words", folder);
    int own = strings_find(words, LAST_WORD);
    if (own < 0)
        return fail_null(error, "%s: does not pass its arguments on to the %s beside it", script,
                         path_name(binary));

    g_autoptr(GPtrArray) settings = read_told(stand_in, ".environment", folder);
    g_ptr_array_add(settings, NULL);
    *environment = environment_with(*environment, (GStrv)settings->pdata);

    g_ptr_array_remove_index(words, own);
    g_ptr_array_insert(words, 0, g_strdup(binary));
    g_ptr_array_add(words, NULL);
    return g_strdupv((GStrv)words->pdata);
}
