#include "fuzz/campaign/build.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/binary/probes.h"
#include "stopping/timeline/settings.h"

#define COLUMNS "digest path"

enum {
    COLUMN_DIGEST,
    COLUMN_PATH,
    N_COLUMNS
};

/* What binaries.csv holds. */
typedef struct {
    GHashTable *digests;
    GPtrArray *paths;
} Binaries;

static void binaries_clear(Binaries *build)
{
    g_hash_table_unref(build->digests);
    g_ptr_array_unref(build->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Binaries, binaries_clear)

static bool load_binaries(const char *path, Binaries *build, GError **error)
{
    *build = (Binaries){.digests = string_map_new(NULL), .paths = strings_new()};
    if (!file_size(path))
        return true;

    g_autoptr(TableReader) table = table_open(path, "digest", error);
    if (!table)
        return false;

    int columns[N_COLUMNS];
    if (!table_require(table, COLUMNS, columns, error))
        return false;

    while (table_next(table, error)) {
        g_hash_table_add(build->digests, g_strdup(table_text(table, columns[COLUMN_DIGEST])));
        strings_add(build->paths, table_text(table, columns[COLUMN_PATH]));
    }
    return !table_failed(table);
}

bool build_is_system_library(const char *path)
{
    return (g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib")) &&
           g_strrstr(path_name(path), ".so");
}

bool build_note(const char *folder, GHashTable *binaries, GError **error)
{
    g_autofree char *path = g_build_filename(folder, BINARIES_FILE, NULL);
    g_auto(Binaries) build;
    if (!load_binaries(path, &build, error))
        return false;

    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GPtrArray) sorted = string_map_keys(binaries);
    for (guint i = 0; i < sorted->len; i++) {
        const char *binary = sorted->pdata[i];
        if (build_is_system_library(binary))
            continue;

        g_autofree char *digest = elf_file_digest(binary);
        if (!digest || strings_find(build.paths, binary) >= 0)
            continue;

        if (!rows->len && !file_size(path))
            table_put_header(rows, COLUMNS);
        table_put_text(rows, digest);
        table_put_text(rows, binary);
        table_end_row(rows);
    }

    if (!rows->len)
        return true;
    return file_append(path, rows->str, error);
}

void build_check_probes(GHashTable *binaries, const CoverageMap *run, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) sorted = string_map_keys(binaries);

    for (guint i = 0; i < sorted->len; i++) {
        const char *binary = sorted->pdata[i];
        if (binary_has_runtime(binary))
            continue;

        g_autoptr(CoverageMap) own = coverage_map_new();
        bool is_read = binary_read_probes(binary, own, NULL, NULL);
        if (!is_read || !own->probes->len)
            continue;

        const Probe *first = own->probes->pdata[0];
        if (!coverage_map_find(run, first->file, first->function, first->block))
            warning_add(warnings,
                        "%s: its probes count nothing, since the program hides our runtime; let "
                        "its version script export __vpfuzz_register and __vpfuzz_input_done",
                        binary);
    }
}

bool build_was_replaced(const char *folder, const char *binary)
{
    g_autofree char *path = g_build_filename(folder, BINARIES_FILE, NULL);
    g_autofree char *digest = elf_file_digest(binary);

    g_auto(Binaries) build;
    if (!load_binaries(path, &build, NULL) || !digest)
        return false;

    bool is_listed = strings_find(build.paths, binary) >= 0;
    return is_listed && !g_hash_table_contains(build.digests, digest);
}

static const char *changed_binary(const Binaries *build, const char *target)
{
    g_autofree char *target_digest = target ? elf_file_digest(target) : NULL;
    if (target_digest && !g_hash_table_contains(build->digests, target_digest))
        return target;

    for (guint i = 0; i < build->paths->len; i++) {
        const char *path = build->paths->pdata[i];
        g_autofree char *digest = elf_file_digest(path);
        if (digest && !g_hash_table_contains(build->digests, digest))
            return path;

        /* A binary that is gone has only moved, if the target is known to be the same. */
        if (!digest && !target)
            return path;
    }
    return NULL;
}

bool build_compare(const char *folder, const char *target, char **changed, GError **error)
{
    *changed = NULL;

    g_autofree char *path = g_build_filename(folder, BINARIES_FILE, NULL);
    g_auto(Binaries) build;
    if (!load_binaries(path, &build, error))
        return false;

    if (build.paths->len)
        *changed = g_strdup(changed_binary(&build, target));
    return true;
}
