#include "program/crash.h"

#include "base/files.h"
#include "base/input.h"
#include "base/text.h"
#include "program/function_index.h"

#include <string.h>

#define MAX_FRAMES 256
#define MAX_CYCLE 10
#define CYCLE_REPEATS 3

static void frame_clear(void *data)
{
    Frame *frame = data;
    g_free(frame->function);
    g_free(frame->file);
}

static char *without_colours(const char *line)
{
    GString *plain = g_string_new(NULL);
    for (; *line; line++) {
        if (line[0] != '\033' || line[1] != '[')
            g_string_append_c(plain, *line);
        else if (!*(line += 2 + strspn(line + 2, "0123456789;")))
            break;
    }
    return g_strchomp(g_string_free(plain, false));
}

/* Cuts ":line" or ":line:column" off the end, and returns the line. */
static unsigned cut_position(char *location)
{
    unsigned line = 0;
    for (int i = 0; i < 2; i++) {
        char *colon = strrchr(location, ':');
        if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
            break;
        line = (unsigned)g_ascii_strtoull(colon + 1, NULL, 10);
        *colon = '\0';
    }
    return line;
}

/* Names and paths can both hold blanks. A C++ name ends with its parameters, a C name at a blank.
 */
static size_t name_length(const char *text)
{
    const char *slash = strchrnul(text, '/');
    if (slash - text >= 8 && g_str_has_prefix(slash - 8, "operator"))
        slash = strchrnul(slash + 1, '/');
    const char *closing = memrchr(text, ')', slash - text);
    const char *end = closing ? closing + 1 : text;
    end += strcspn(end, " ");
    while (g_str_has_prefix(end, " const ") || g_str_has_prefix(end, " & ") ||
           g_str_equal(end, " const"))
        end += 1 + strcspn(end + 1, " ");
    return end - text;
}

/* Reads "#N 0xADDRESS [in NAME] LOCATION" from the right. `module` is set for "(module+offset)". */
static bool parse_frame(char *text, unsigned *number, Frame *frame, char **module)
{
    text += strspn(text, " \t");
    if (*text != '#' || !g_ascii_isdigit(text[1]))
        return false;
    *number = (unsigned)g_ascii_strtoull(text + 1, &text, 10);
    if (!g_str_has_prefix(text += strspn(text, " "), "0x"))
        return false;
    text += strcspn(text, " ");
    char *build_id = strstr(text, " (BuildId: ");
    if (build_id)
        *build_id = '\0';
    char *offset = g_strrstr(text, "+0x");
    char *opening =
        offset && g_str_has_suffix(text, ")") ? g_strrstr_len(text, offset - text, " (") : NULL;
    *module = opening ? g_strndup(opening + 2, strlen(opening + 2) - 1) : g_strdup("");
    if (opening)
        *opening = '\0';
    if (!g_str_has_prefix(text, " in ")) {
        *frame =
            (Frame){g_strdup(**module ? path_name(*module) : "<unknown module>"), g_strdup(""), 0};
        return true;
    }
    text += strlen(" in ");
    size_t length = opening ? strlen(text) : name_length(text);
    g_autofree char *name = g_strndup(text, length);
    char *file = g_strdup(text + length + (text[length] == ' '));
    *frame = (Frame){function_plain_name(name), file, cut_position(file)};
    return true;
}

static bool has_any(const char *text, const char *const *parts, bool as_prefix)
{
    for (; *parts; parts++)
        if (as_prefix ? g_str_has_prefix(text, *parts) : strstr(text, *parts) != NULL)
            return true;
    return false;
}

/* libc's names are matched exactly and only outside the project's files, so that a project's own
 * free_list, new_node or even strdup stays. */
static bool is_runtime(const Frame *frame, const char *module)
{
    static const char *const names[] = {
        "__asan",      "__msan",         "__lsan",          "__ubsan",        "__tsan",
        "__sanitizer", "__interceptor_", "___interceptor_", "__interception", "__libc_",
        "__GI_",       "__assert_",      "__pthread_kill",  "fuzzer::",       "__afl_",
        "__vpfuzz_",

        NULL};
    static const char *const places[] = {"/sanitizer_common/",
                                         "/compiler-rt/",
                                         "/libsanitizer/",
                                         "/glibc-",
                                         "sysdeps/",
                                         "libc.so",
                                         "libc-2.",
                                         "libasan.so",
                                         "libubsan.so",
                                         "liblsan.so",
                                         "libpthread.so",
                                         "libclang_rt.",
                                         "aflpp_driver",
                                         NULL};
    static const char *const glibc_folders[] = {"stdlib/",       "assert/", "malloc/",
                                                "string/",       "signal/", "libio/",
                                                "stdio-common/", "debug/",  NULL};
    if (has_any(frame->function, names, true) || has_any(frame->file, places, false) ||
        has_any(module, places, false))
        return true;
    const char *file = frame->file + strspn(frame->file, "./");
    if (*file && !g_str_has_suffix(file, ".o") && !has_any(file, glibc_folders, true))
        return false;
    return g_str_has_prefix(frame->function, "operator new") ||
           g_str_has_prefix(frame->function, "operator delete") ||
           text_in(
               frame->function,
               "abort raise gsignal _start malloc calloc realloc reallocarray free cfree memalign "
               "aligned_alloc "
               "posix_memalign malloc_printerr _int_malloc _int_free memcpy memmove memset memcmp "
               "memchr memrchr memmem bcmp bcopy "
               "strlen strnlen strcpy strncpy stpcpy strcat strncat strcmp strncmp strcasecmp "
               "strncasecmp "
               "strchr strrchr strstr strspn strcspn strpbrk strtok strdup strndup strtol strtoll "
               "atoi atol "
               "printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf printf_common "
               "scanf_common sscanf puts fputs fread fwrite fgets read write qsort "
               "MemcmpInterceptorCommon "
               "StrtolFixAndCheck LLVMFuzzerRunDriver ExecuteFilesOnyByOne");
}

static char *first_words(const char *text)
{
    if (g_str_has_prefix(text, "attempting free"))
        return g_strdup("bad-free");
    if (g_str_has_prefix(text, "attempting "))
        text += strlen("attempting ");
    if (g_str_has_prefix(text, "detected memory leaks"))
        return g_strdup("memory-leak");
    if (g_str_has_prefix(text, "deadly signal"))
        return g_strdup("deadly-signal");
    return g_strndup(text, strcspn(text, " :"));
}

/* UBSan's message up to its first value: "shift exponent 40 is ..." gives "shift-exponent". */
static char *undefined_behaviour_kind(const char *message)
{
    size_t length = strcspn(message, ":'0123456789");
    while (length && strchr(" -", message[length - 1]))
        length--;
    return length ? g_strdelimit(g_strndup(message, length), " ", '-')
                  : g_strdup("undefined-behavior");
}

/* Sets the kind if `line` opens a report, and for UBSan the place that the line names. */
static void parse_opener(const char *line, Crash *crash, Frame *place)
{
    static const char *const openers[] = {
        "ERROR: AddressSanitizer: ",           "ERROR: LeakSanitizer: ",
        "WARNING: MemorySanitizer: ",          "ERROR: MemorySanitizer: ",
        "ERROR: UndefinedBehaviorSanitizer: ", "ERROR: libFuzzer: "};
    static const char undefined[] = ": runtime error: ";
    const char *at = strstr(line, undefined);
    if (at) {
        char *file = g_strndup(line, at - line);
        unsigned number = cut_position(file);
        *place = (Frame){g_strdup_printf("%s:%u", path_name(file), number), file, number};
        crash->kind = undefined_behaviour_kind(at + strlen(undefined));
    }
    for (size_t i = 0; !crash->kind && i < G_N_ELEMENTS(openers); i++)
        if ((at = strstr(line, openers[i])))
            crash->kind = first_words(at + strlen(openers[i]));
}

static bool same_function(const GArray *frames, size_t a, size_t b)
{
    return g_str_equal(g_array_index(frames, Frame, a).function,
                       g_array_index(frames, Frame, b).function);
}

static int compare_rotations(const GArray *frames, size_t a, size_t b, size_t length)
{
    int order = 0;
    for (size_t i = 0; !order && i < length; i++)
        order = strcmp(g_array_index(frames, Frame, a + i).function,
                       g_array_index(frames, Frame, b + i).function);
    return order;
}

/* The stack can run out anywhere in a recursion, so the trace is made to start at a fixed point. */
static void start_at_cycle(GArray *frames)
{
    for (size_t length = 1; length <= MAX_CYCLE; length++)
        for (size_t start = 0; start <= MAX_CYCLE && start + CYCLE_REPEATS * length <= frames->len;
             start++) {
            size_t end = start + length;
            while (end < frames->len && same_function(frames, end, end - length))
                end++;
            /* A short run inside a longer cycle, as in a, a, a, b, is not the recursion. */
            if (end - start < CYCLE_REPEATS * length || 2 * (end - start) < frames->len - start)
                continue;
            size_t first = start;
            for (size_t other = start + 1; other < start + length; other++)
                first = compare_rotations(frames, other, first, length) < 0 ? other : first;
            g_array_remove_range(frames, 0, first);
            return;
        }
}

/* False once the first stack is over; later ones tell where memory was allocated or freed. */
static bool read_stack_line(Crash *crash, char *line, bool *in_stack)
{
    unsigned number;
    Frame frame;
    g_autofree char *module = NULL;
    if (!parse_frame(line, &number, &frame, &module))
        return !g_str_has_prefix(line, "SUMMARY: ") && !strstr(line, " by thread T") &&
               !strstr(line, ": runtime error: ") && !strstr(line, "==ERROR: ");
    bool is_next_stack = number == 0 && *in_stack;
    *in_stack = true;
    if (is_next_stack || is_runtime(&frame, module))
        frame_clear(&frame);
    else
        g_array_append_val(crash->frames, frame);
    return !is_next_stack && crash->frames->len < MAX_FRAMES;
}

Crash *crash_parse(const GPtrArray *lines)
{
    Crash *crash = g_new(Crash, 1);
    *crash = (Crash){NULL, g_array_new(false, false, sizeof(Frame))};
    g_array_set_clear_func(crash->frames, frame_clear);
    Frame place = {0};
    bool in_stack = false;
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = without_colours(lines->pdata[i]);
        if (!crash->kind)
            parse_opener(line, crash, &place);
        else if (!read_stack_line(crash, line, &in_stack))
            break;
    }
    if (place.file && !crash->frames->len)
        g_array_append_val(crash->frames, place);
    else
        frame_clear(&place);
    if (g_strcmp0(crash->kind, "stack-overflow") == 0)
        start_at_cycle(crash->frames);
    return crash;
}

Crash *crash_read(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    g_autoptr(GPtrArray) lines = input ? input_lines(input, error) : NULL;
    return lines ? crash_parse(lines) : NULL;
}

void crash_free(Crash *crash)
{
    if (!crash)
        return;
    g_free(crash->kind);
    g_array_unref(crash->frames);
    g_free(crash);
}

char *crash_bug_key(const Crash *crash, BugRule rule)
{
    if (!crash->kind)
        return NULL;
    GString *key = g_string_new(rule.by_kind || !crash->frames->len ? crash->kind : "");
    for (size_t i = 0; i < MIN(rule.frames, crash->frames->len); i++)
        g_string_append_printf(key, "\n%s", g_array_index(crash->frames, Frame, i).function);
    return g_string_free(key, false);
}
