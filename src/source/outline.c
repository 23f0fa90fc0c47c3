#include "source/outline.h"

#include "base/text.h"
#include "source/directives.h"

#include <string.h>

typedef struct {
    const char *at;
    guint32 line;
    size_t braces, parentheses;
    size_t conditionals, later_arm_of; /* only the first arm of an #if is read, so braces balance */
    size_t dead_arm_of;                /* but of an #if 0, the second */
    GString *word;                     /* the last name read, with its :: qualifiers */
    char *candidate;                   /* the name before the parameters */
    guint32 first_line;
    bool after_word, is_scope, is_initializer, in_function, is_settled, is_static;
    size_t old_style_semicolons;
    GArray *entries;
} Outliner;

static void advance_to(Outliner *o, const char *end)
{
    for (; o->at < end; o->at++)
        o->line += *o->at == '\n';
}

/* To the first `stop` that no backslash hides, or the end of the line. */
static const char *find_unescaped(const char *at, char stop)
{
    for (; *at && *at != stop && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at += at[1] == '\r' && at[2] ? 2 : 1;
        else if (stop == '\n' && at[0] == '/' && at[1] == '*')
            break;
    return at;
}

static void read_directive(Outliner *o)
{
    const char *condition = directive_argument(o->at, "if");
    if (condition || directive_argument(o->at, "ifdef") || directive_argument(o->at, "ifndef")) {
        o->conditionals++;
        if (condition && *condition == '0' && !o->dead_arm_of)
            o->dead_arm_of = o->conditionals;
    } else if (directive_argument(o->at, "else") || directive_argument(o->at, "elif")) {
        if (o->dead_arm_of == o->conditionals)
            o->dead_arm_of = 0;
        else if (!o->later_arm_of && o->braces)
            o->later_arm_of = o->conditionals;
    } else if (directive_argument(o->at, "endif") && o->conditionals) {
        o->later_arm_of *= o->later_arm_of != o->conditionals;
        o->dead_arm_of *= o->dead_arm_of != o->conditionals;
        o->conditionals--;
    }
    advance_to(o, find_unescaped(o->at, '\n'));
}

static void forget_declaration(Outliner *o)
{
    g_clear_pointer(&o->candidate, g_free);
    o->first_line = 0;
    o->parentheses = o->old_style_semicolons = 0;
    o->is_scope = o->is_initializer = o->is_settled = o->is_static = false;
}

static void read_word(Outliner *o)
{
    size_t length = 0;
    for (size_t part; (part = identifier_length(o->at + length)) ||
                      g_str_has_prefix(o->at + length, "::") || o->at[length] == '~';)
        length += part ? part : o->at[length] == '~' ? 1 : 2;
    g_string_append_len(g_string_truncate(o->word, 0), o->at, (gssize)length);
    o->at += length;
    o->is_scope |= !o->candidate && text_in(o->word->str, "namespace extern class");
    o->is_static |= !o->parentheses && g_str_equal(o->word->str, "static");
    o->after_word = true;
}

/* int f(a, b) int a; char *b; { ... } */
static bool continues_old_style(Outliner *o, char previous)
{
    return o->candidate && !o->is_initializer && previous != ')' && o->old_style_semicolons++ < 32;
}

static void read_top_level(Outliner *o, char c, char previous)
{
    if (c == '(' && o->parentheses++ == 0 && o->after_word && !o->is_settled &&
        !g_str_has_prefix(o->word->str, "__attribute") &&
        !text_in(o->word->str, "__declspec noexcept throw")) {
        g_free(o->candidate);
        o->candidate = g_strdup(o->word->str);
        if (o->old_style_semicolons)
            o->first_line = o->line;
    } else if (c == ')' && o->parentheses) {
        o->parentheses--;
    } else if (c == '=' && !o->parentheses) {
        o->is_initializer = true;
    } else if (c == ':' && previous == ')') {
        o->is_settled = true; /* a constructor's initializers follow */
    } else if (c == '}' || (c == ';' && !continues_old_style(o, previous))) {
        forget_declaration(o);
    } else if (c == '{') {
        o->in_function = o->candidate && !o->is_initializer &&
                         (!o->old_style_semicolons || previous == ';' || previous == ')');
        if (!o->in_function && o->is_scope && !o->is_initializer)
            forget_declaration(o);
        else
            o->braces = 1;
    }
}

static void read_in_braces(Outliner *o, char c)
{
    o->braces += c == '{';
    if (c != '}' || --o->braces)
        return;
    if (o->in_function) {
        OutlineEntry entry = {.name = g_steal_pointer(&o->candidate),
                              .first_line = o->first_line,
                              .last_line = o->line,
                              .is_static = o->is_static};
        g_array_append_val(o->entries, entry);
    }
    forget_declaration(o);
}

static void entry_clear(void *entry)
{
    g_free(((OutlineEntry *)entry)->name);
}

GArray *outline_functions(const char *text)
{
    g_autoptr(GString) word = g_string_new(NULL);
    Outliner o = {.at = text,
                  .line = 1,
                  .word = word,
                  .entries = g_array_new(false, false, sizeof(OutlineEntry))};
    g_array_set_clear_func(o.entries, entry_clear);
    for (char previous = 0, c; (c = *o.at);) {
        if (c == '/' && o.at[1] == '*') {
            const char *end = strstr(o.at + 2, "*/");
            advance_to(&o, end ? end + 2 : o.at + strlen(o.at));
        } else if (c == '/' && o.at[1] == '/') {
            advance_to(&o, strchrnul(o.at, '\n'));
        } else if (c == '#') {
            read_directive(&o);
        } else if (g_ascii_isspace(c) || o.later_arm_of || o.dead_arm_of) {
            advance_to(&o, o.at + 1);
        } else if (c == '"' || c == '\'') {
            const char *end = find_unescaped(o.at + 1, c);
            advance_to(&o, end + (*end == c));
        } else if (o.braces) {
            read_in_braces(&o, previous = *o.at++);
        } else {
            o.first_line = o.first_line ? o.first_line : o.line;
            if (identifier_length(o.at)) {
                read_word(&o);
            } else {
                o.at++;
                read_top_level(&o, c, previous);
                o.after_word = false;
            }
            previous = c;
        }
    }
    g_free(o.candidate);
    return o.entries;
}
