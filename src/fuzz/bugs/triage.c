#include "fuzz/bugs/triage.h"

#include "base/files.h"
#include "base/input.h"
#include "base/text.h"

#include <string.h>

#define MAX_BYTES (1 << 20)
/* A shorter start of an id could come to fit another bug. */
#define ID_PATTERN "^[0-9a-f]{6,16}$"

typedef enum {
    IGNORE_ID,
    IGNORE_FUNCTION,
    IGNORE_KIND,
    SAME_BUG,
    SKIP_FRAME
} Verb;

typedef struct {
    Verb verb;
    GStrv words; /* ids, or one shell pattern */
    char *reason;
    guint line;
} Decision;

static void decision_free(Decision *decision)
{
    g_strfreev(decision->words);
    g_free(decision->reason);
    g_free(decision);
}

/* NULL unless it is a list of at least so many ids. */
static GStrv parse_ids(const char *text, guint least)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) ids = g_regex_split_simple(
        "[\\s,]+", g_strstrip(g_strdelimit(lower, "\"'`", ' ')), G_REGEX_RAW, 0);

    for (char **id = ids; *id; id++)
        if (!g_regex_match_simple(ID_PATTERN, *id, G_REGEX_RAW, 0))
            return NULL;
    return g_strv_length(ids) >= least ? g_steal_pointer(&ids) : NULL;
}

/* A name can hold blanks, so the pattern is all the rest, without any quotes around it. */
static GStrv parse_pattern(const char *text)
{
    size_t length = strlen(text);
    bool is_quoted = length > 2 && strchr("\"'`", *text) && text[length - 1] == *text;

    GStrv words = g_new0(char *, 2);
    words[0] = is_quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
    return words;
}

static bool parse_decision(const char *text, Decision *decision)
{
    static const struct {
        const char *opening;
        Verb verb;
    } forms[] = {{"^ignore[\\s_-]+function\\s+", IGNORE_FUNCTION},
                 {"^ignore[\\s_-]+kind\\s+", IGNORE_KIND},
                 {"^skip[\\s_-]+frame\\s+", SKIP_FRAME},
                 {"^ignore\\s+", IGNORE_ID},
                 {"^same\\s+", SAME_BUG}};

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) parts =
            g_regex_split_simple(forms[i].opening, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
        if (g_strv_length(parts) != 2)
            continue;

        decision->verb = forms[i].verb;
        if (decision->verb == IGNORE_ID || decision->verb == SAME_BUG)
            decision->words = parse_ids(parts[1], decision->verb == SAME_BUG ? 2 : 1);
        else
            decision->words = parse_pattern(parts[1]);
        return decision->words != NULL;
    }
    return false;
}

/* `above` has the comments since the last empty line, which serve where the line has none. */
static void read_line(Triage *triage, const char *typed, guint number, GString *above,
                      GPtrArray *warnings)
{
    g_autoptr(GString) line = g_string_new(typed);
    g_string_replace(line, "\u00a0", " ", 0);
    g_auto(GStrv) parts = g_strsplit(line->str, "#", 2);
    const char *text = parts[0] ? g_strstrip(parts[0]) : "";
    const char *comment = parts[0] && parts[1] ? g_strstrip(parts[1]) : "";

    if (!*text && *comment)
        g_string_append_printf(above, "%s%s", above->len ? " " : "", comment);
    if (!*text && !*comment)
        g_string_truncate(above, 0);
    if (!*text)
        return;

    Decision decision = {.line = number};
    if (parse_decision(text, &decision)) {
        decision.reason = g_strdup(*comment ? comment : above->str);
        g_ptr_array_add(triage->decisions, g_memdup2(&decision, sizeof decision));
    } else {
        warning_add(
            warnings,
            "%s:%u: cannot be read, and so decides nothing; expected ignore ID, ignore function "
            "GLOB, ignore kind GLOB, same ID ID, or skip-frame GLOB",
            triage->path, number);
    }
    g_string_truncate(above, 0);
}

static bool read_file(Triage *triage, GPtrArray *warnings, GError **error)
{
    if (file_size(triage->path) > MAX_BYTES)
        return fail(error, "%s: has over 1 MB, so it is no triage file", triage->path);

    g_autoptr(Input) input = input_open(triage->path, error);
    if (!input || !input_check_text(input, error))
        return false;

    g_autoptr(GPtrArray) lines = input_lines(input, error);
    g_autoptr(GString) above = g_string_new(NULL);
    for (guint i = 0; lines && i < lines->len; i++)
        read_line(triage, lines->pdata[i], i + 1, above, warnings);
    return lines != NULL;
}

Triage *triage_load(const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(Triage) triage = g_new(Triage, 1);
    *triage = (Triage){.path = g_strdup(path),
                       .decisions = g_ptr_array_new_with_free_func((GDestroyNotify)decision_free)};
    if (path && !read_file(triage, warnings, error))
        return NULL;

    g_autoptr(GStrvBuilder) skipped = g_strv_builder_new();
    for (guint i = 0; i < triage->decisions->len; i++) {
        const Decision *decision = triage->decisions->pdata[i];
        if (decision->verb == SKIP_FRAME)
            g_strv_builder_add(skipped, decision->words[0]);
    }

    triage->skipped_frames = g_strv_builder_end(skipped);
    return g_steal_pointer(&triage);
}

void triage_free(Triage *triage)
{
    if (!triage)
        return;

    g_free(triage->path);
    g_ptr_array_unref(triage->decisions);
    g_strfreev(triage->skipped_frames);
    g_free(triage);
}

static bool fits_pattern(const Decision *decision, const Testcase *testcase)
{
    const char *const *pattern = (const char **)decision->words;
    if (decision->verb == IGNORE_FUNCTION)
        return text_matches_any(testcase->function, pattern) ||
               (*testcase->helper && text_matches_any(testcase->helper, pattern));

    g_autofree char *kind = g_ascii_strdown(testcase->kind, -1);
    g_autofree char *lower = g_ascii_strdown(pattern[0], -1);
    return text_matches_any(kind, (const char *[]){lower, NULL});
}

/* A bug that also crashes in a way that the user has not named is not ignored. */
static bool all_fit_pattern(const Decision *decision, const Bug *bug)
{
    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if ((bug->is_fixed || !testcase->is_clean) && !fits_pattern(decision, testcase))
            return false;
    }
    return true;
}

/* The bugs that one word of a decision means, borrowed. */
static GPtrArray *find_bugs(const Decision *decision, const char *word, const BugStore *store)
{
    if (decision->verb == IGNORE_ID || decision->verb == SAME_BUG)
        return bug_store_match(store, word);

    GPtrArray *bugs = g_ptr_array_new();
    for (guint i = 0; i < store->bugs->len; i++)
        if (all_fit_pattern(decision, store->bugs->pdata[i]))
            g_ptr_array_add(bugs, store->bugs->pdata[i]);
    return bugs;
}

static void ignore(Bug *bug, const char *reason)
{
    if (!bug->is_ignored)
        text_set(&bug->reason, reason);
    bug->is_ignored = true;
}

/* The oldest of a group stands for it. Its first bug may lead a group already. */
static void join_groups(BugStore *store, const Bug *one, const Bug *other)
{
    g_autofree char *first = g_strdup(bug_group_id(one));
    g_autofree char *second = g_strdup(bug_group_id(other));
    const Bug *oldest = NULL;

    for (guint i = 0; i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];
        if (!g_str_equal(bug_group_id(bug), first) && !g_str_equal(bug_group_id(bug), second))
            continue;

        text_set(&bug->same_as, oldest ? oldest->id : "");
        if (!oldest)
            oldest = bug;
    }
}

static void apply_decision(const Decision *decision, BugStore *store)
{
    const Bug *first = NULL;

    for (char **word = decision->words; *word; word++) {
        g_autoptr(GPtrArray) bugs = find_bugs(decision, *word, store);

        for (guint i = 0; i < bugs->len; i++) {
            bool is_by_id = decision->verb == IGNORE_ID || decision->verb == SAME_BUG;
            if (is_by_id && ((Bug *)bugs->pdata[i])->has_borrowed_id)
                continue;

            if (decision->verb != SAME_BUG)
                ignore(bugs->pdata[i], decision->reason);
            else if (first)
                join_groups(store, first, bugs->pdata[i]);
            else
                first = bugs->pdata[i];
        }
    }
}

void triage_apply(const Triage *triage, BugStore *store)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];
        bug->is_ignored = false;
        text_set(&bug->reason, "");
        text_set(&bug->same_as, "");
    }

    for (guint i = 0; i < triage->decisions->len; i++) {
        const Decision *decision = triage->decisions->pdata[i];
        if (decision->verb != SKIP_FRAME)
            apply_decision(decision, store);
    }

    /* What holds for one bug of a group holds for all: first for the oldest, and then for the rest.
     */
    for (guint i = 0; i < 2 * store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i % store->bugs->len];
        Bug *oldest = bug_store_find_id(store, bug_group_id(bug));
        if (bug->is_ignored)
            ignore(oldest, bug->reason);
        else if (oldest->is_ignored)
            ignore(bug, oldest->reason);
    }
}

static bool is_in_any_stack(const Decision *decision, const BugStore *store, const char *folder)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            g_autofree char *path = g_build_filename(folder, testcase->report, NULL);
            g_autoptr(Crash) crash = crash_read(path, NULL);

            for (guint k = 0; crash && k < crash->frames->len; k++)
                if (frame_matches_any(crash_frame(crash, k), (const char **)decision->words))
                    return true;
        }
    }
    return false;
}

void triage_check_use(const Triage *triage, const BugStore *store, const char *folder,
                      GPtrArray *warnings)
{
    for (guint i = 0; i < triage->decisions->len; i++) {
        const Decision *decision = triage->decisions->pdata[i];

        for (char **word = decision->words; *word; word++) {
            g_autoptr(GPtrArray) bugs = find_bugs(decision, *word, store);
            if (decision->verb == SKIP_FRAME ? !is_in_any_stack(decision, store, folder)
                                             : !bugs->len)
                warning_add(warnings, "%s:%u: %s matches no bug", triage->path, decision->line,
                            *word);
        }
    }
}
