/* afl-showmap writes a file for each input in a folder, as it does for afl-cmin: a line for each
 * edge, and none at all for an input that crashed or hung. */
#include "base/files.h"
#include "fuzz/fuzzers/merge.h"

#include <string.h>
#include <unistd.h>

/* It sorts the counts of an edge into the classes 1 to 8. */
#define COUNT_CLASSES 10
#define COUNT_DIGITS 3

static int run_showmap(const CorpusMerge *merge, const char *inputs, const char *maps)
{
    const Fuzzer *fuzzer = merge->fuzzer;
    g_autofree char *folder = g_path_get_dirname(fuzzer->words[0]);
    g_autofree char *beside = g_build_filename(folder, "afl-showmap", NULL);
    g_autofree char *limit_ms = g_strdup_printf("%.0f", 1e3 * merge->limit_s);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, access(beside, X_OK) == 0 ? beside : "afl-showmap", "-Z", "-t",
                            limit_ms, "-i", inputs, "-o", maps, "--", NULL);
    g_strv_builder_addv(words, (const char **)fuzzer_target_words(fuzzer));

    g_auto(GStrv) argv = g_strv_builder_end(words);
    return merge_run(merge, argv, fuzzer->environment);
}

/* Older versions write the class and then the edge. Newer ones write the edge and then the class,
 * in three digits. */
static bool has_edge_first(GStrv lines)
{
    for (char **line = lines; *line && **line; line++) {
        size_t length = strlen(*line);
        if (length <= COUNT_DIGITS || strncmp(*line + length - COUNT_DIGITS, "00", 2) != 0)
            return false;
    }
    return true;
}

static void read_map(CorpusMerge *merge, const GString *map, Gain *gain)
{
    g_auto(GStrv) lines = g_strsplit(map->str, "\n", -1);
    bool is_edge_first = has_edge_first(lines);
    gain->kind = map->len ? GAIN_NONE : GAIN_FAILED;

    for (char **line = lines; *line && **line; line++) {
        char *count_class = is_edge_first ? *line + strlen(*line) - 1 : *line;
        guint64 edge = is_edge_first ? g_ascii_strtoull(*line, NULL, 10) / 1000
                                     : g_ascii_strtoull(*line + 1, NULL, 10);

        merge_note_edge(merge, gain, (guint)edge);
        merge_note_feature(merge, gain, edge * COUNT_CLASSES + g_ascii_digit_value(*count_class));
    }
}

void aflpp_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains)
{
    g_autofree char *inputs = merge_copy_inputs(merge, "inputs", paths);
    g_autofree char *maps = g_build_filename(merge->scratch, "maps", NULL);
    if (!inputs)
        return;

    /* The last map of a run that was cut off may be of an input that had not ended. */
    if (run_showmap(merge, inputs, maps) < 0) {
        g_autoptr(GPtrArray) written = folder_glob(maps, "*");
        if (written->len)
            unlink(written->pdata[written->len - 1]);
    }

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = merge_numbered_path(maps, i);
        g_autoptr(GString) map = file_read(path, NULL);
        if (map)
            read_map(merge, map, &gains[i]);
    }
}
