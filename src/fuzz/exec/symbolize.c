#include "fuzz/exec/symbolize.h"

#include "base/files.h"
#include "crash/report.h"
#include "crash/runtimes.h"

/* Matches "#1 0x55d1 (module+0x1)". */
#define RAW_FRAME "^\\s*#(\\d+) (0x[0-9a-f]+) +\\((.+)\\+(0x[0-9a-f]+)\\)"

/* Matches "0x55d1 in name (module+0x1)", which tells where that module was loaded. */
#define PLACED_FRAME "#\\d+ (0x[0-9a-f]+) in \\S+ \\((.+?)\\+(0x[0-9a-f]+)\\)"

#define FRAMES_WITH_FIRST_LINE 12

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
                       unsigned *first_lines, GString *out)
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
        if (*number < FRAMES_WITH_FIRST_LINE)
            first_lines[*number] = frame->first_line;
        (*number)++;
    }
}

/* A sanitizer that has suppressions names its frames itself, and leaves out their modules. The
 * program's own entry point still shows where the program lies. */
typedef struct {
    char *module;
    guint64 base;
} Program;

static Program find_program(const char *report, const char *folder)
{
    g_autoptr(GRegex) pattern = g_regex_new(PLACED_FRAME, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(pattern, report, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!frame_is_runtime(&(Frame){.function = "", .file = "", .module = parts[2]}))
            return (Program){.module = g_canonicalize_filename(parts[2], folder),
                             .base = g_ascii_strtoull(parts[1], NULL, 16) -
                                     g_ascii_strtoull(parts[3], NULL, 16)};
    }
    return (Program){0};
}

/* Notes the first line of a frame that has its name already. False for a line that is no frame. */
static bool note_named_frame(Symbolizer *symbolizer, const Program *program, const char *line,
                             size_t *number, unsigned *first_lines)
{
    unsigned position;
    Frame named;
    if (!frame_parse(line, FRAME_WITH_ADDRESS, &position, &named))
        return false;

    guint64 address = g_ascii_strtoull(strstr(line, "0x"), NULL, 16);
    g_autofree char *place = g_strdup_printf("%s:%u", path_name(named.file), named.line);
    bool is_wanted = program->module && named.line && position < FRAMES_WITH_FIRST_LINE;
    const GArray *frames =
        is_wanted ? symbolizer_frames(symbolizer, program->module, address - program->base, true)
                  : NULL;

    for (guint i = 0; frames && i < frames->len; i++) {
        const SourceFrame *frame = &g_array_index(frames, SourceFrame, i);
        if (frame->place && g_str_equal(path_name(frame->place), place))
            first_lines[position] = frame->first_line;
    }

    *number = position + 1;
    frame_clear(&named);
    return true;
}

/* With these a bug's id can count its line from its function's start. */
static void add_first_lines(const unsigned *first_lines, size_t frames, GString *out)
{
    g_string_append(out, "    " FIRST_LINES_MARK);
    for (size_t i = 0; i < MIN(frames, FRAMES_WITH_FIRST_LINE); i++)
        g_string_append_printf(out, " %u", first_lines[i]);
    g_string_append(out, ")\n");
}

char *symbolize_report(Symbolizer *symbolizer, const char *report, const char *folder)
{
    g_autoptr(GRegex) raw_frame = g_regex_new(RAW_FRAME, G_REGEX_RAW, 0, NULL);
    g_autoptr(Crash) crash = crash_of_text(report);
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    GString *out = g_string_new(NULL);
    unsigned first_lines[FRAMES_WITH_FIRST_LINE] = {0};
    size_t number = 0;
    bool is_in_first_stack = false;
    bool is_past_first_stack = strstr(report, FIRST_LINES_MARK) != NULL;
    Program program = find_program(report, folder);

    for (size_t i = 0; lines[i]; i++) {
        g_auto(GStrv) parts = g_regex_split(raw_frame, lines[i], 0);
        if (g_strv_length(parts) >= N_PARTS) {
            add_frames(symbolizer, parts, folder, &number, first_lines, out);
            is_in_first_stack = i > crash->first_line && !is_past_first_stack;
            continue;
        }

        bool may_be_first = i > crash->first_line && !is_past_first_stack;
        if (may_be_first &&
            note_named_frame(symbolizer, &program, lines[i], &number, first_lines)) {
            is_in_first_stack = true;
        } else if (is_in_first_stack && !strchr(lines[i], '#')) {
            add_first_lines(first_lines, number, out);
            is_in_first_stack = false;
            is_past_first_stack = true;
        }
        g_string_append_printf(out, "%s%s", lines[i], lines[i + 1] ? "\n" : "");
    }

    g_free(program.module);
    return g_string_free(out, false);
}
