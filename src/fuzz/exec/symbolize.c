#include "fuzz/exec/symbolize.h"

#include "base/files.h"
#include "crash/runtimes.h"

/* Matches "#1 0x55d1 (module+0x1)". */
#define RAW_FRAME "^\\s*#(\\d+) (0x[0-9a-f]+) +\\((.+)\\+(0x[0-9a-f]+)\\)"

/* Its groups. */
enum {
    PART_NUMBER = 1,
    PART_ADDRESS,
    PART_MODULE,
    PART_OFFSET,
    N_PARTS
};

/* `number` runs on through a stack, since one address can stand for several inlined frames. */
static void add_frames(Symbolizer *symbolizer, GStrv parts, const char *folder, size_t *number,
                       GString *out)
{
    g_autofree char *module = g_canonicalize_filename(parts[PART_MODULE], folder);
    g_autofree char *raw_place = g_strdup_printf("(%s+%s)", parts[PART_MODULE], parts[PART_OFFSET]);
    guint64 offset = g_ascii_strtoull(parts[PART_OFFSET], NULL, 16);

    /* The C library's lines take long to load, and are no part of a bug. */
    bool is_runtime = frame_is_runtime(&(Frame){.function = "", .file = "", .module = module});
    const GArray *frames = symbolizer_frames(symbolizer, module, offset, !is_runtime);

    /* Frame 0 starts a new stack. Other numbers can be ahead of ours, since the frames before this
     * one may have had names already. */
    size_t own_number = g_ascii_strtoull(parts[PART_NUMBER], NULL, 10);
    *number = own_number ? MAX(*number, own_number) : 0;

    for (guint i = 0; i < frames->len; i++) {
        const SourceFrame *frame = &g_array_index(frames, SourceFrame, i);
        const char *place = frame->function && frame->place ? frame->place : raw_place;

        g_string_append_printf(out, "    #%zu %s ", *number, parts[PART_ADDRESS]);
        if (frame->function)
            g_string_append_printf(out, "in %s", frame->function);
        g_string_append_printf(out, " %s\n", place);
        (*number)++;
    }
}

char *symbolize_report(Symbolizer *symbolizer, const char *report, const char *folder)
{
    g_autoptr(GRegex) raw_frame = g_regex_new(RAW_FRAME, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    GString *out = g_string_new(NULL);
    size_t number = 0;

    for (size_t i = 0; lines[i]; i++) {
        g_auto(GStrv) parts = g_regex_split(raw_frame, lines[i], 0);
        bool is_last = !lines[i + 1];

        if (g_strv_length(parts) >= N_PARTS)
            add_frames(symbolizer, parts, folder, &number, out);
        else
            g_string_append_printf(out, "%s%s", lines[i], is_last ? "" : "\n");
    }
    return g_string_free(out, false);
}
