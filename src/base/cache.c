#include "base/cache.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define ENTRY_VARIANT "(ayaayv)" /* digest, inputs, value */

struct Cache {
    char *folder, *scratch;
    char *build; /* an entry of another build of this program may mean something else */
    gint64 started_us;
    GHashTable *name_counts; /* how many of the project's files have each base name */

    GMutex lock;            /* guards `signatures` */
    GHashTable *signatures; /* path -> digest of its content; "" if it changed during this run */
};

static char *describe_build(void)
{
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    GString *build = g_string_new(NULL);
    g_string_printf(build, "%ld %ld", (long)program.st_size, (long)program.st_mtime);

    /* Compilers take these as flags. */
    const char *variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        g_string_append_printf(build, "\n%s", value ? value : "");
    }
    return g_string_free(build, false);
}

Cache *cache_new(const char *folder, const char *scratch, const GPtrArray *project_files)
{
    Cache *cache = g_new0(Cache, 1);
    cache->folder = g_strdup(folder);
    cache->scratch = g_strdup(scratch);
    cache->build = describe_build();
    cache->started_us = g_get_real_time();
    cache->name_counts = string_map_new(NULL);
    cache->signatures = string_map_new(g_free);
    g_mutex_init(&cache->lock);

    for (guint i = 0; i < project_files->len; i++)
        tally_add(cache->name_counts, path_name(project_files->pdata[i]), 1);
    return cache;
}

void cache_free(Cache *cache)
{
    if (!cache)
        return;

    g_free(cache->folder);
    g_free(cache->scratch);
    g_free(cache->build);
    g_hash_table_unref(cache->name_counts);
    g_hash_table_unref(cache->signatures);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/* A new header in a folder can hide another, or be found where none was. */
static char *folder_signature(const char *folder)
{
    g_autoptr(GPtrArray) headers = folder_glob(folder, "{,*/}*.{h,hh,hpp,hxx,inc,def}");
    g_autofree char *names = strings_summary(headers, headers->len);
    return text_digest(names, strlen(names));
}

/* A stored path is absolute, or else relative to the scratch folder. */
static char *read_signature(const Cache *cache, const char *stored_path)
{
    bool in_scratch = !g_path_is_absolute(stored_path);
    g_autofree char *path = g_build_filename(in_scratch ? cache->scratch : "/", stored_path, NULL);
    if (!in_scratch && g_file_test(path, G_FILE_TEST_IS_DIR))
        return folder_signature(path);

    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return g_strdup("absent");

    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return g_strdup("absent");

    gint64 changed_us = status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
    if (!in_scratch && changed_us > cache->started_us)
        return g_strdup("");

    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)text, length);
    return g_strdup_printf("%s %zu", digest, tally_get(cache->name_counts, path_name(path)));
}

static const char *signature(Cache *cache, const char *stored_path)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);

    char *known = g_hash_table_lookup(cache->signatures, stored_path);
    if (!known) {
        known = read_signature(cache, stored_path);
        g_hash_table_insert(cache->signatures, g_strdup(stored_path), known);
    }
    return known;
}

static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* NULL when an input changed during this run: nobody knows which version was read. */
static char *entry_digest(Cache *cache, const GPtrArray *recipe, const char *const *stored_inputs)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    digest_text(digest, cache->build);

    for (guint i = 0; i < recipe->len; i++) {
        g_autoptr(GString) word = g_string_new(recipe->pdata[i]);
        g_string_replace(word, cache->scratch, "", 0);
        digest_text(digest, word->str);
    }

    for (size_t i = 0; stored_inputs[i]; i++) {
        const char *content = signature(cache, stored_inputs[i]);
        if (!*content)
            return NULL;
        digest_text(digest, content);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static char *entry_path(const Cache *cache, const char *slot)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, slot, -1);
    return g_build_filename(cache->folder, name, NULL);
}

GVariant *cache_get(Cache *cache, const char *slot, const GPtrArray *recipe, const char *type)
{
    if (!cache)
        return NULL;

    g_autofree char *path = entry_path(cache, slot);
    char *data;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return NULL;

    g_autoptr(GVariant) entry = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(ENTRY_VARIANT), data, size, false, g_free, data));
    const char *stored_digest;
    g_autofree const char **inputs = NULL;
    g_autoptr(GVariant) value = NULL;
    g_variant_get(entry, "(^&ay^a&ayv)", &stored_digest, &inputs, &value);

    g_autofree char *digest = entry_digest(cache, recipe, inputs);
    if (g_strcmp0(digest, stored_digest) != 0 || !g_variant_is_of_type(value, G_VARIANT_TYPE(type)))
        return NULL;
    return g_steal_pointer(&value);
}

static const char *stored_path_of(const Cache *cache, const char *path)
{
    const char *in_scratch = path_below(path, cache->scratch);
    if (!in_scratch)
        return path;
    return in_scratch + strspn(in_scratch, "/");
}

void cache_put(Cache *cache, const char *slot, const GPtrArray *recipe, const char *const *inputs,
               GVariant *value)
{
    if (!cache)
        return;

    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    for (size_t i = 0; inputs[i]; i++)
        g_ptr_array_add(stored, (char *)stored_path_of(cache, inputs[i]));
    g_ptr_array_add(stored, NULL);

    g_autofree char *digest = entry_digest(cache, recipe, (const char **)stored->pdata);
    if (!digest)
        return;

    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new("(^ay^aayv)", digest, stored->pdata, value));
    g_autofree char *path = entry_path(cache, slot);

    /* A cache that cannot be written only makes the next run slower. */
    g_mkdir_with_parents(cache->folder, 0700);
    g_file_set_contents(path, g_variant_get_data(entry), (gssize)g_variant_get_size(entry), NULL);
}
