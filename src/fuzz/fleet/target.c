#include "fuzz/fleet/target.h"

#include "base/files.h"
#include "base/input.h"
#include "base/process.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "stopping/timeline/settings.h"

#include <string.h>
#include <unistd.h>

#define NAMES_IN_WARNING 5

static void harness_free(Harness *harness)
{
    g_free(harness->name);
    g_free(harness->path);
    g_free(harness);
}

/* NULL for what is no fuzz target. */
static const FuzzerKind *kind_of(const char *path)
{
    /* A fuzzer's own programs hold the same texts by which its targets are recognised. */
    static const char *const tools[] = {"afl-*", "honggfuzz*", "hfuzz-*", "*.so", "*.so.*", NULL};
    if (text_matches_any(path_name(path), tools))
        return NULL;

    for (size_t i = 0; fuzzer_kinds[i]; i++)
        if (fuzzer_kinds[i]->is_target(path))
            return fuzzer_kinds[i];
    return NULL;
}

static bool add_harness(GPtrArray *harnesses, const char *path, const FuzzerKind *kind,
                        GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_utf8_make_valid(path_name(absolute), -1);

    for (guint i = 0; i < harnesses->len; i++) {
        const Harness *other = harnesses->pdata[i];
        if (!g_str_equal(other->name, name))
            continue;

        if (g_str_equal(other->path, absolute))
            return true;
        return fail(error, "%s and %s: two targets have one name; rename one", other->path,
                    absolute);
    }

    Harness *harness = g_new(Harness, 1);
    *harness = (Harness){.name = g_strdup(name), .path = g_strdup(absolute), .kind = kind};
    g_ptr_array_add(harnesses, harness);
    return true;
}

static bool add_folder(GPtrArray *harnesses, const char *folder, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*");
    g_autoptr(GPtrArray) other_programs = strings_new();
    bool has_target = false;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const FuzzerKind *kind = kind_of(path);

        if (kind) {
            if (!add_harness(harnesses, path, kind, error))
                return false;
            has_target = true;
        } else if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0) {
            strings_add(other_programs, path_name(path));
        }
    }

    if (other_programs->len) {
        g_autofree char *names = strings_summary(other_programs, NAMES_IN_WARNING);
        warning_add(warnings, "%s: passed over, as no fuzz targets: %s", folder, names);
    }
    if (!has_target)
        return fail(error, "%s: holds no binary that was built for libFuzzer, AFL++ or honggfuzz",
                    folder);
    return true;
}

static bool add_path(GPtrArray *harnesses, const char *path, GPtrArray *warnings, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s: No such file or directory", path);

    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_folder(harnesses, path, warnings, error);
    return add_harness(harnesses, path, kind_of(path), error);
}

static int by_name(const void *left, const void *right)
{
    const Harness *one = *(Harness *const *)left;
    const Harness *other = *(Harness *const *)right;
    return strcmp(one->name, other->name);
}

GPtrArray *harnesses_find(const GPtrArray *paths, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) harnesses = g_ptr_array_new_with_free_func((GDestroyNotify)harness_free);

    for (guint i = 0; i < paths->len; i++)
        if (!add_path(harnesses, paths->pdata[i], warnings, error))
            return NULL;

    g_ptr_array_sort(harnesses, by_name);
    return g_steal_pointer(&harnesses);
}

void harness_command_clear(HarnessCommand *command)
{
    g_strfreev(command->words);
    g_strfreev(command->environment);
}

/* Without a comment after it, and without quotes around it. No flag could take either. */
static char *flag_text(const char *typed)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\s+[#;]", typed, G_REGEX_RAW, 0);
    const char *value = *parts ? *parts : "";
    size_t length = strlen(value);

    bool is_quoted = length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;
    if (is_quoted)
        return g_strndup(value + 1, length - 2);
    return g_strdup(value);
}

static void take_option(Launch *launch, const char *section, const char *key, const char *value)
{
    g_autofree char *lower_key = g_ascii_strdown(key, -1);
    g_autofree char *flag = flag_text(value);

    if (g_str_equal(section, "libfuzzer")) {
        g_hash_table_insert(launch->options, g_steal_pointer(&lower_key), g_steal_pointer(&flag));
    } else if (g_str_equal(section, "env")) {
        launch->environment = g_environ_setenv(launch->environment, key, value, true);
    } else if (text_is_one_of(section, "asan msan ubsan lsan tsan hwasan")) {
        g_autofree char *sanitizer = g_ascii_strup(section, -1);
        g_autofree char *variable = g_strconcat(sanitizer, "_OPTIONS", NULL);
        g_autofree char *option = g_strconcat(lower_key, "=", flag, NULL);
        launch->environment = environment_add_options(launch->environment, variable, option);
    }
}

/* "[LibFuzzer]" gives "libfuzzer". */
static char *section_name(const char *line)
{
    const char *name = line + 1;
    return g_strstrip(g_ascii_strdown(name, (gssize)strcspn(name, "]")));
}

/* Reads NAME.options as Python's configparser does, which OSS-Fuzz uses. It may be absent. */
static bool read_options(const Harness *harness, Launch *launch, GError **error)
{
    g_autofree char *path = g_strconcat(harness->path, ".options", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    if (!input_check_text(input, error))
        return false;
    g_autoptr(GPtrArray) lines = input_lines(input, error);
    if (!lines)
        return false;

    g_autofree char *section = NULL;
    for (guint i = 0; i < lines->len; i++) {
        /* Text that is copied from a web page can have no-break spaces. */
        g_autoptr(GString) typed = g_string_new(lines->pdata[i]);
        g_string_replace(typed, "\u00a0", " ", 0);

        char *line = g_strstrip(typed->str);
        if (*line == '\0' || *line == '#' || *line == ';')
            continue;

        if (*line == '[') {
            g_free(section);
            section = section_name(line);
            continue;
        }

        char *separator = strpbrk(line, "=:");
        if (!section || !separator)
            return fail(error,
                        "%s:%u: expected a section such as [libfuzzer], then lines such as "
                        "max_len = 1024",
                        path, i + 1);

        *separator = '\0';
        take_option(launch, section, g_strstrip(line), g_strstrip(separator + 1));
    }
    return true;
}

/* Sets the option "dict" to an absolute path: of the file that it names, or else of NAME.dict. */
static bool find_dictionary(const Harness *harness, Launch *launch, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(harness->path);
    const char *named = g_hash_table_lookup(launch->options, "dict");

    g_autofree char *path = NULL;
    if (named)
        path = g_canonicalize_filename(named, folder);
    else
        path = g_strconcat(harness->path, ".dict", NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(launch->options, g_strdup("dict"), g_steal_pointer(&path));
    else if (named)
        return fail(error, "%s.options: its dictionary %s is missing", harness->path, path);
    return true;
}

/* NULL after a failure. */
static GStrv launch_words(const Harness *harness, Launch *launch, GError **error)
{
    if (!read_options(harness, launch, error))
        return NULL;
    if (!find_dictionary(harness, launch, error))
        return NULL;
    return harness->kind->launch(launch);
}

bool harness_command(const Harness *harness, const char *folder, size_t slot,
                     HarnessCommand *command, GError **error)
{
    if (!harness->kind)
        return fail(error, "%s: was not built for libFuzzer, AFL++ or honggfuzz", harness->path);
    if (access(harness->path, X_OK) != 0)
        return fail(error, "%s: may not be executed; run chmod +x on it", harness->path);

    g_autofree char *corpus = g_build_filename(folder, CORPUS_FOLDER, NULL);
    g_autofree char *work = g_build_filename(folder, "work", NULL);
    g_mkdir_with_parents(corpus, 0777);
    g_mkdir_with_parents(work, 0777);

    g_autoptr(GHashTable) options = string_map_new(g_free);
    Launch launch = {.target = harness->path,
                     .corpus = corpus,
                     .work = work,
                     .slot = slot,
                     .options = options,
                     .environment = g_get_environ()};
    command->words = launch_words(harness, &launch, error);
    command->environment = launch.environment;
    if (!command->words)
        return false;

    g_autofree char *program = g_find_program_in_path(command->words[0]);
    if (!program)
        return fail(error, "%s: needs %s, which is not installed", harness->path,
                    command->words[0]);
    return true;
}

Fuzzer *harness_fuzzer(const HarnessCommand *command)
{
    g_autofree char *folder = path_resolve(".", NULL);
    return fuzzer_new((const char **)command->words, folder, command->environment);
}
