#include "fuzz/fleet/target.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/campaign/build.h"
#include "fuzz/fleet/fuzztest.h"
#include "fuzz/fleet/options_file.h"
#include "fuzz/fleet/seeds.h"
#include "fuzz/fuzzers/sanitizers.h"

#include <string.h>
#include <unistd.h>

#define LDD_LIMIT_S 30
#define LDD_OUTPUT_BYTES ((size_t)1 << 20)

bool target_is_tool(const char *path)
{
    static const char *const tools[] = {"afl-*", "honggfuzz*", "hfuzz-*", "*.so", "*.so.*", NULL};
    return text_matches_any(path_name(path), tools);
}

const FuzzerKind *target_kind_of(const char *path)
{
    /* A fuzzer's own programs hold the same texts by which its targets are recognised. */
    if (target_is_tool(path))
        return NULL;

    g_autofree char *binary = fuzztest_binary(path);
    for (size_t i = 0; fuzzer_kinds[i]; i++)
        if (fuzzer_kinds[i]->is_target(binary ? binary : path))
            return fuzzer_kinds[i];
    return NULL;
}

static bool find_words(Target *target, GError **error)
{
    if (!target->kind)
        return fail(error, "%s: was not built for libFuzzer, AFL++ or honggfuzz", target->path);

    g_autofree char *binary = fuzztest_binary(target->path);
    if (binary) {
        target->words = fuzztest_words(target->path, &target->environment, error);
        return target->words != NULL;
    }

    target->words = g_strdupv((char *[]){target->path, NULL});
    if (access(target->path, X_OK) != 0)
        return fail(error, "%s: may not be executed; run chmod +x on it", target->path);
    return true;
}

/* Sets the flag "dict" to an absolute path: of the file that it names, or else of NAME.dict. */
static bool find_dictionary(Target *target, const char *folder, GError **error)
{
    const char *named = g_hash_table_lookup(target->flags, "dict");
    g_autofree char *path = NULL;
    if (named)
        path = g_canonicalize_filename(named, folder);
    else
        path = g_strconcat(target->path, ".dict", NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(target->flags, g_strdup("dict"), g_steal_pointer(&path));
    else if (named)
        return fail(error, "%s.options: its dictionary %s is missing", target->path, path);
    return true;
}

static void complete_environment(Target *target, const char *folder)
{
    GStrv environment = target->environment;
    g_autofree char *path = g_strjoin(":", folder, g_environ_getenv(environment, "PATH"), NULL);
    environment = g_environ_setenv(environment, "PATH", path, true);
    environment = g_environ_setenv(environment, ENV_TARGETS_FOLDER, folder, true);
    environment = sanitizers_add_defaults(environment, target->words[0], target->kind->finds_leaks);

    /* The flag alone would leave the check at exit on. */
    if (g_strcmp0(g_hash_table_lookup(target->flags, "detect_leaks"), "0") == 0)
        environment = sanitizers_add_options(environment, "detect_leaks=0");
    target->environment = environment;
}

static void add_digest(GString *digests, const char *binary)
{
    g_autofree char *digest = elf_file_digest(binary);
    g_string_append_printf(digests, "%s\n", digest ? digest : "");
}

/* The project's code may lie in libraries, and the binary then stays the same over a fix. */
static void add_library_digests(GString *digests, const Target *target, const char *folder)
{
    const char *argv[] = {"ldd", target->words[0], NULL};
    g_autoptr(GString) output = g_string_new(NULL);
    Child child = {0};
    if (child_start(&child, argv, folder, target->environment, NULL))
        child_read_tail(&child, output, LDD_OUTPUT_BYTES, deadline_after(LDD_LIMIT_S));
    child_stop(&child);

    g_autoptr(GRegex) pattern =
        g_regex_new("^\\t(?:.* => )?(.*/.*) \\(0x", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, output->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *named = g_match_info_fetch(match, 1);
        g_autofree char *library = g_canonicalize_filename(named, folder);
        if (!build_is_system_library(library))
            add_digest(digests, library);
    }
}

static void describe_build(Target *target, const char *folder)
{
    g_autoptr(GString) code = g_string_new(NULL);
    add_digest(code, target->words[0]);
    add_library_digests(code, target, folder);
    target->build.code = text_digest(code->str, code->len);
    target->seeds = seeds_digest(target->path);
    target->written_ns = file_written_ns(target->words[0]);

    g_autofree char *options_path = g_strconcat(target->path, ".options", NULL);
    target->build.options = sanitizers_options(target->environment);
    g_autoptr(GString) setup = g_string_new(target->build.options);
    add_digest(setup, options_path);
    if (!g_str_equal(target->path, target->words[0]))
        add_digest(setup, target->path);
    target->build.setup = text_digest(setup->str, setup->len);

    g_autofree char *sanitizers = sanitizers_at_work(target->words[0], target->environment);
    target->build.traits = g_strconcat(target->kind->name, sanitizers, NULL);
}

static bool read_target(Target *target, GPtrArray *warnings, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(target->path);
    g_autofree char *options = g_strconcat(target->path, ".options", NULL);

    if (!find_words(target, error))
        return false;
    if (!options_file_read(options, target->flags, &target->environment, warnings, error))
        return false;
    if (!find_dictionary(target, folder, error))
        return false;

    target->timeout_s = launch_timeout_s(&(Launch){.options = target->flags});
    complete_environment(target, folder);
    describe_build(target, folder);
    return true;
}

Target *target_load(const char *path, const FuzzerKind *kind, GPtrArray *warnings)
{
    Target *target = g_new(Target, 1);
    *target = (Target){.name = g_utf8_make_valid(path_name(path), -1),
                       .harness = g_utf8_make_valid(path_name(path), -1),
                       .path = g_strdup(path),
                       .kind = kind,
                       .environment = g_get_environ(),
                       .flags = string_map_new(g_free)};

    g_autoptr(GError) error = NULL;
    if (!read_target(target, warnings, &error))
        target->problem = g_strdup(error->message);
    return target;
}

void target_free(Target *target)
{
    if (!target)
        return;

    g_free(target->name);
    g_free(target->harness);
    g_free(target->path);
    g_free(target->problem);
    g_free(target->seeds);
    g_strfreev(target->words);
    g_strfreev(target->environment);
    g_hash_table_unref(target->flags);
    build_clear(&target->build);
    g_free(target);
}

bool target_has_twin(const Target *target, const GPtrArray *targets)
{
    for (guint i = 0; i < targets->len; i++)
        if (targets_are_twins(target, targets->pdata[i]))
            return true;
    return false;
}

size_t target_max_len(const Target *target)
{
    const char *max_len = g_hash_table_lookup(target->flags, "max_len");
    return max_len ? g_ascii_strtoull(max_len, NULL, 10) : 0;
}
