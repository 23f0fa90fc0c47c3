/* afl-showmap writes a map for each input in a folder. It runs twice: only with -Z does it tell of
 * a crash or a hang, by an empty map, but up to 4.07 that leaves out edges with most counts. */
#include "base/files.h"
#include "fuzz/fuzzers/merge.h"

#include <unistd.h>

#define COUNT_CLASSES 8

/* Returns the folder of the maps. */
static char *run_showmap(const CorpusMerge *merge, const char *inputs, const char *mode)
{
    const Fuzzer *fuzzer = merge->fuzzer;
    char *maps = g_strconcat(merge->scratch, "/maps", mode, NULL);
    g_autofree char *folder = g_path_get_dirname(fuzzer->words[0]);
    g_autofree char *beside = g_build_filename(folder, "afl-showmap", NULL);
    g_autofree char *limit_ms = g_strdup_printf("%.0f", 1e3 * merge->limit_s);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, access(beside, X_OK) == 0 ? beside : "afl-showmap", mode, "-t",
                            limit_ms, "-i", inputs, "-o", maps, "--", NULL);
    g_strv_builder_addv(words, (const char **)fuzzer_target_words(fuzzer));
    g_auto(GStrv) argv = g_strv_builder_end(words);

    /* The last map of a run that was cut off may be of an input that had not ended. */
    if (merge_run(merge, argv, fuzzer->environment) < 0) {
        g_autoptr(GPtrArray) written = folder_glob(maps, "*");
        if (written->len)
            unlink(written->pdata[written->len - 1]);
    }
    return maps;
}

/* As afl-fuzz sorts them. */
static guint class_of(guint64 count)
{
    static const guint64 least[COUNT_CLASSES] = {1, 2, 3, 4, 8, 16, 32, 128};
    guint class = 0;

    while (class + 1 < COUNT_CLASSES && count >= least[class + 1])
        class ++;
    return class;
}

/* Each line is "EDGE:COUNT". */
static void read_map(CorpusMerge *merge, const GString *map, Gain *gain)
{
    gain->kind = GAIN_NONE;

    for (char *rest = map->str;;) {
        guint edge = (guint)g_ascii_strtoull(rest, &rest, 10);
        if (*rest != ':')
            return;

        merge_note_edge(merge, gain, edge);
        merge_note_feature(merge, gain,
                           edge * COUNT_CLASSES + class_of(g_ascii_strtoull(rest + 1, &rest, 10)));
    }
}

void aflpp_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains)
{
    g_autofree char *inputs = merge_copy_inputs(merge, "inputs", paths);
    if (!inputs)
        return;

    g_autofree char *outcomes = run_showmap(merge, inputs, "-Ze");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *input = merge_numbered_path(inputs, i);
        g_autofree char *outcome = merge_numbered_path(outcomes, i);
        if (file_size(outcome) > 0)
            continue;

        gains[i].kind = file_written_ns(outcome) >= 0 ? GAIN_FAILED : GAIN_UNTRIED;
        unlink(input);
    }

    g_autofree char *maps = run_showmap(merge, inputs, "-qr");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = merge_numbered_path(maps, i);
        g_autoptr(GString) map = file_read(path, NULL);
        if (map)
            read_map(merge, map, &gains[i]);
    }
}
