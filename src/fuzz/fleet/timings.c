#include "fuzz/fleet/timings.h"

#include "base/files.h"
#include "base/text.h"
#include "base/text_list.h"
#include "fuzz/fleet/corpus.h"
#include "stopping/timeline/settings.h"

/* A text list of "MILLISECONDS NAME". */
#define TIMINGS_FILE INSTANCES_FOLDER "/stored.timed"

bool timings_note(const char *folder, const char *name, double seconds, GError **error)
{
    g_autofree char *path = g_build_filename(folder, TIMINGS_FILE, NULL);
    g_autofree char *text = g_strdup_printf("%.0f %s", 1e3 * seconds, name);
    g_autoptr(GString) list = g_string_new(NULL);

    text_list_append(list, text);
    return text_list_save(path, list, error);
}

static void timing_clear(void *timing)
{
    g_free(((Timing *)timing)->stored);
}

GArray *timings_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, TIMINGS_FILE, NULL);
    g_autoptr(GPtrArray) texts = text_list_read(path);
    g_autoptr(GHashTable) positions = string_map_new(NULL);
    GArray *timings = g_array_new(false, false, sizeof(Timing));
    g_array_set_clear_func(timings, timing_clear);

    for (guint i = 0; i < texts->len; i++) {
        char *name;
        double seconds = (double)g_ascii_strtoull(texts->pdata[i], &name, 10) / 1e3;
        g_autofree char *stored = *name ? corpus_stored_path(SHELF_CORPUS, name + 1) : NULL;
        if (!stored || !file_exists_below(folder, stored))
            continue;

        size_t position = string_number(positions, stored);
        if (position == timings->len)
            g_array_append_val(timings, ((Timing){.stored = g_steal_pointer(&stored)}));
        g_array_index(timings, Timing, position).seconds = seconds;
    }
    return timings;
}

static int slowest_first(const void *left, const void *right)
{
    double lead_s = ((const Timing *)left)->seconds - ((const Timing *)right)->seconds;
    return (lead_s < 0) - (lead_s > 0);
}

void timings_sort(GArray *timings)
{
    g_array_sort(timings, slowest_first);
}

GPtrArray *timings_list_faster(const char *folder, double longest_s)
{
    g_autoptr(GArray) timings = timings_read(folder);
    g_autoptr(GHashTable) slower = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < timings->len; i++)
        if (g_array_index(timings, Timing, i).seconds >= longest_s)
            g_hash_table_add(slower, g_array_index(timings, Timing, i).stored);

    GPtrArray *stored = corpus_list(folder, SHELF_CORPUS);
    for (guint i = stored->len; i-- > 0;)
        if (g_hash_table_contains(slower, stored->pdata[i]))
            g_ptr_array_remove_index_fast(stored, i);
    return stored;
}
