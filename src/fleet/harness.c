#include "fleet/harness.h"

#include "base/files.h"
#include "base/input.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/elf_file.h"
#include "campaign/settings.h"

#include <string.h>
#include <unistd.h>

static void harness_free(Harness *harness)
{
    g_free(harness->name);
    g_free(harness->path);
    g_free(harness);
}

/* A fuzzer's own programs hold the same texts as its targets. */
static const FuzzerKind *kind_of(const char *path)
{
    static const char *const tools[] = {"afl-*", "honggfuzz*", "hfuzz-*", "*.so", "*.so.*", NULL};
    if (text_matches_any(path_name(path), tools))
        return NULL;

    for (const FuzzerKind *const *kind = fuzzer_kinds; *kind; kind++)
        if ((*kind)->is_target(path))
            return *kind;
    return NULL;
}

static bool add_harness(GPtrArray *harnesses, const char *path, const FuzzerKind *kind,
                        GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_utf8_make_valid(path_name(absolute), -1);

    for (guint i = 0; i < harnesses->len; i++) {
        const Harness *other = harnesses->pdata[i];
        if (g_str_equal(other->name, name))
            return g_str_equal(other->path, absolute) ||
                   fail(error, "%s and %s: two targets have one name; rename one", other->path,
                        absolute);
    }

    Harness harness = {.name = g_strdup(name), .path = g_strdup(absolute), .kind = kind};
    g_ptr_array_add(harnesses, g_memdup2(&harness, sizeof harness));
    return true;
}

static bool add_folder(GPtrArray *harnesses, const char *folder, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*");
    g_autoptr(GPtrArray) others = strings_new();
    size_t found = 0;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const FuzzerKind *kind = kind_of(path);
        if (kind && !add_harness(harnesses, path, kind, error))
            return false;

        found += kind != NULL;
        if (!kind && g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0)
            strings_add(others, path_name(path));
    }

    g_autofree char *names = strings_summary(others, 5);
    if (others->len)
        warning_add(warnings, "%s: passed over, as no fuzz targets: %s", folder, names);
    return found ||
           fail(error, "%s: holds no binary that was built for libFuzzer, AFL++ or honggfuzz",
                folder);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Harness *const *)a)->name, (*(Harness *const *)b)->name);
}

GPtrArray *harnesses_find(const GPtrArray *paths, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) harnesses = g_ptr_array_new_with_free_func((GDestroyNotify)harness_free);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return fail_null(error, "%s: No such file or directory", path);

        bool is_added = g_file_test(path, G_FILE_TEST_IS_DIR)
                            ? add_folder(harnesses, path, warnings, error)
                            : add_harness(harnesses, path, kind_of(path), error);
        if (!is_added)
            return NULL;
    }

    g_ptr_array_sort(harnesses, by_name);
    return g_steal_pointer(&harnesses);
}

void harness_command_clear(HarnessCommand *command)
{
    g_strfreev(command->words);
    g_strfreev(command->environment);
}

static void take_option(Launch *launch, const char *section, const char *key, const char *value)
{
    g_autofree char *lower_key = g_ascii_strdown(key, -1);

    if (g_str_equal(section, "libfuzzer")) {
        g_hash_table_insert(launch->options, g_steal_pointer(&lower_key), g_strdup(value));
    } else if (g_str_equal(section, "env")) {
        launch->environment = g_environ_setenv(launch->environment, key, value, true);
    } else if (text_in(section, "asan msan ubsan lsan tsan hwasan")) {
        g_autofree char *sanitizer = g_ascii_strup(section, -1);
        g_autofree char *variable = g_strconcat(sanitizer, "_OPTIONS", NULL);
        g_autofree char *option = g_strconcat(lower_key, "=", value, NULL);
        launch->environment = environment_add_options(launch->environment, variable, option);
    }
}

/* As Python's configparser reads them, which OSS-Fuzz uses. */
static bool read_options(const char *path, Launch *launch, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    g_autoptr(GPtrArray) lines =
        input && input_check_text(input, error) ? input_lines(input, error) : NULL;
    g_autofree char *section = NULL;

    for (guint i = 0; lines && i < lines->len; i++) {
        char *line = g_strstrip(lines->pdata[i]);
        char *separator = strpbrk(line, "=:");
        if (strchr("#;", *line))
            continue;

        if (*line == '[') {
            g_free(section);
            section = g_strstrip(g_ascii_strdown(line + 1, (gssize)strcspn(line + 1, "]")));
        } else if (section && separator) {
            *separator = '\0';
            take_option(launch, section, g_strstrip(line), g_strstrip(separator + 1));
        } else {
            return fail(error,
                        "%s:%u: expected a section such as [libfuzzer], then lines such as "
                        "max_len = 1024",
                        path, i + 1);
        }
    }
    return lines != NULL;
}

static bool find_dictionary(const Harness *harness, Launch *launch, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(harness->path);
    const char *named = g_hash_table_lookup(launch->options, "dict");
    g_autofree char *path =
        named ? g_canonicalize_filename(named, folder) : g_strconcat(harness->path, ".dict", NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(launch->options, g_strdup("dict"), g_steal_pointer(&path));
    else if (named)
        return fail(error, "%s.options: its dictionary %s is missing", harness->path, path);
    return true;
}

char *harness_work_folder(const char *folder)
{
    return g_build_filename(folder, "work", NULL);
}

bool harness_command(const Harness *harness, const char *folder, size_t slot,
                     HarnessCommand *command, GError **error)
{
    if (!harness->kind)
        return fail(error, "%s: was not built for libFuzzer, AFL++ or honggfuzz", harness->path);
    if (access(harness->path, X_OK) != 0)
        return fail(error, "%s: may not be executed; run chmod +x on it", harness->path);

    g_autoptr(GHashTable) options = string_map_new(g_free);
    g_autofree char *corpus = g_build_filename(folder, CORPUS_FOLDER, NULL);
    g_autofree char *work = harness_work_folder(folder);
    g_autofree char *options_path = g_strconcat(harness->path, ".options", NULL);
    Launch launch = {.target = harness->path,
                     .corpus = corpus,
                     .work = work,
                     .slot = slot,
                     .options = options,
                     .environment = g_get_environ()};

    g_mkdir_with_parents(corpus, 0777);
    g_mkdir_with_parents(work, 0777);
    bool is_read = (!g_file_test(options_path, G_FILE_TEST_EXISTS) ||
                    read_options(options_path, &launch, error)) &&
                   find_dictionary(harness, &launch, error);
    *command = (HarnessCommand){.words = is_read ? harness->kind->launch(&launch) : NULL};
    command->environment = launch.environment;
    if (!is_read)
        return false;

    g_autofree char *program = g_find_program_in_path(command->words[0]);
    return program ||
           fail(error, "%s: needs %s, which is not installed", harness->path, command->words[0]);
}

Fuzzer *harness_fuzzer(const HarnessCommand *command)
{
    g_autofree char *folder = path_resolve(".", NULL);
    return fuzzer_new((const char **)command->words, folder, command->environment);
}
