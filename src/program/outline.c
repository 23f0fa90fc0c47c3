#include "program/outline.h"

#include "base/text.h"
#include "program/c_text.h"

#include <string.h>

#define MAX_OLD_STYLE_PARAMETERS 32

/* What is known of the top-level declaration that is being read. */
typedef struct {
    char *name; /* the word before its parameters, or NULL */
    guint32 first_line;
    size_t open_parentheses;
    size_t old_style_semicolons; /* those that may have ended a K&R parameter */
    bool is_scope;               /* a namespace, class or extern block, whose inside is top-level */
    bool has_initializer;
    bool is_name_final;
    bool is_static;
    bool is_function;
} Declaration;

typedef struct {
    const char *at;
    guint32 line;
    size_t open_braces;

    /* Inside braces only the first arm of an #if is read, so that they balance. Of an #if 0, the
     * second is read. While an arm is passed over, one of the last two holds the depth of its #if;
     * otherwise they are 0. */
    size_t if_depth;
    size_t later_arm_depth;
    size_t dead_arm_depth;

    char previous;   /* the first character of the last token, literals aside */
    GString *word;   /* the last name read, with its :: qualifiers */
    bool after_word; /* was that the last top-level token? */

    Declaration declaration;
    GArray *entries;
} Scanner;

static void advance_to(Scanner *scanner, const char *end)
{
    for (; scanner->at < end; scanner->at++)
        if (*scanner->at == '\n')
            scanner->line++;
}

/* The first `stop` that no backslash hides, or the end of the line. The search for a line's end
 * also stops at a block comment, which may go on over several lines. */
static const char *find_unescaped(const char *at, char stop)
{
    while (*at && *at != stop && *at != '\n') {
        if (stop == '\n' && at[0] == '/' && at[1] == '*')
            break;

        if (at[0] != '\\' || !at[1])
            at++;
        else if (at[1] == '\r' && at[2])
            at += strlen("\\\r\n");
        else
            at += strlen("\\\n");
    }
    return at;
}

static void skip_block_comment(Scanner *scanner)
{
    const char *closer = strstr(scanner->at + strlen("/*"), "*/");
    if (closer)
        advance_to(scanner, closer + strlen("*/"));
    else
        advance_to(scanner, scanner->at + strlen(scanner->at));
}

/* A string or a character constant. */
static void skip_literal(Scanner *scanner)
{
    char quote = *scanner->at;
    const char *end = find_unescaped(scanner->at + 1, quote);
    if (*end == quote)
        end++;

    advance_to(scanner, end);
}

static void read_if(Scanner *scanner, bool is_dead)
{
    scanner->if_depth++;
    if (is_dead && !scanner->dead_arm_depth)
        scanner->dead_arm_depth = scanner->if_depth;
}

static void read_else(Scanner *scanner)
{
    if (scanner->dead_arm_depth == scanner->if_depth)
        scanner->dead_arm_depth = 0;
    else if (!scanner->later_arm_depth && scanner->open_braces)
        scanner->later_arm_depth = scanner->if_depth;
}

static void read_endif(Scanner *scanner)
{
    if (!scanner->if_depth)
        return;

    if (scanner->later_arm_depth == scanner->if_depth)
        scanner->later_arm_depth = 0;
    if (scanner->dead_arm_depth == scanner->if_depth)
        scanner->dead_arm_depth = 0;
    scanner->if_depth--;
}

/* As in #if 0 and #if 0 && A, but not in #if 0 || A or #if 0x10 < A. */
static bool is_always_false(const char *condition)
{
    if (*condition != '0')
        return false;

    const char *rest = condition + 1 + strspn(condition + 1, " \t");
    if (g_str_has_prefix(rest, "&&"))
        return !memchr(rest, '|', strcspn(rest, "\n"));
    return *rest == '\0' || strchr("\r\n/", *rest);
}

static void read_directive(Scanner *scanner)
{
    const char *line = scanner->at;
    const char *condition = directive_argument(line, "if");

    if (condition)
        read_if(scanner, is_always_false(condition));
    else if (directive_argument(line, "ifdef") || directive_argument(line, "ifndef"))
        read_if(scanner, false);
    else if (directive_argument(line, "else") || directive_argument(line, "elif"))
        read_else(scanner);
    else if (directive_argument(line, "endif"))
        read_endif(scanner);

    advance_to(scanner, find_unescaped(line, '\n'));
}

static void forget_declaration(Scanner *scanner)
{
    g_free(scanner->declaration.name);
    scanner->declaration = (Declaration){0};
}

/* Of a name such as Parser::~Parser. */
static size_t qualified_name_length(const char *text)
{
    size_t length = 0;

    for (;;) {
        length += identifier_length(text + length);
        if (g_str_has_prefix(text + length, "::"))
            length += strlen("::");
        else if (text[length] == '~')
            length++;
        else
            return length;
    }
}

static void read_word(Scanner *scanner)
{
    size_t length = qualified_name_length(scanner->at);
    g_string_truncate(scanner->word, 0);
    g_string_append_len(scanner->word, scanner->at, (gssize)length);
    scanner->at += length;

    Declaration *declaration = &scanner->declaration;
    if (!declaration->name && text_is_one_of(scanner->word->str, "namespace extern class"))
        declaration->is_scope = true;
    if (!declaration->open_parentheses && g_str_equal(scanner->word->str, "static"))
        declaration->is_static = true;
}

/* Such a word has parentheses after it, yet names no function. */
static bool is_specifier(const char *word)
{
    return g_str_has_prefix(word, "__attribute") ||
           text_is_one_of(word, "__declspec noexcept throw if for while switch");
}

static void read_open_parenthesis(Scanner *scanner)
{
    Declaration *declaration = &scanner->declaration;
    declaration->open_parentheses++;

    if (declaration->open_parentheses > 1 || declaration->is_name_final)
        return;
    if (!scanner->after_word || is_specifier(scanner->word->str))
        return;

    g_free(declaration->name);
    declaration->name = g_strdup(scanner->word->str);

    /* The semicolons so far ended other declarations after all. */
    if (declaration->old_style_semicolons)
        declaration->first_line = scanner->line;
}

/* A semicolon ends a declaration, except in K&R C: int f(a, b) int a; char *b; { ... } */
static void read_semicolon(Scanner *scanner)
{
    Declaration *declaration = &scanner->declaration;
    bool may_be_old_style =
        declaration->name && !declaration->has_initializer && scanner->previous != ')';

    if (may_be_old_style && declaration->old_style_semicolons < MAX_OLD_STYLE_PARAMETERS)
        declaration->old_style_semicolons++;
    else
        forget_declaration(scanner);
}

static void read_open_brace(Scanner *scanner)
{
    Declaration *declaration = &scanner->declaration;
    bool follows_parameters =
        !declaration->old_style_semicolons || scanner->previous == ';' || scanner->previous == ')';
    declaration->is_function =
        declaration->name && !declaration->has_initializer && follows_parameters;

    if (declaration->is_scope && !declaration->is_function && !declaration->has_initializer)
        forget_declaration(scanner);
    else
        scanner->open_braces = 1;
}

static void read_punctuation(Scanner *scanner)
{
    Declaration *declaration = &scanner->declaration;

    switch (*scanner->at) {
    case '(':
        read_open_parenthesis(scanner);
        break;
    case ')':
        if (declaration->open_parentheses)
            declaration->open_parentheses--;
        break;
    case '=':
        if (!declaration->open_parentheses)
            declaration->has_initializer = true;
        break;
    case ':':
        /* A constructor's member initializers follow, which look like calls. */
        if (scanner->previous == ')')
            declaration->is_name_final = true;
        break;
    case ';':
        read_semicolon(scanner);
        break;
    case '{':
        read_open_brace(scanner);
        break;
    case '}':
        forget_declaration(scanner);
        break;
    default:
        break;
    }

    scanner->at++;
}

static void read_top_level(Scanner *scanner)
{
    if (!scanner->declaration.first_line)
        scanner->declaration.first_line = scanner->line;

    bool is_word = identifier_length(scanner->at) > 0;
    if (is_word)
        read_word(scanner);
    else
        read_punctuation(scanner);
    scanner->after_word = is_word;
}

static void finish_declaration(Scanner *scanner)
{
    Declaration *declaration = &scanner->declaration;

    if (declaration->is_function) {
        OutlineEntry entry = {
            .name = g_steal_pointer(&declaration->name),
            .first_line = declaration->first_line,
            .last_line = scanner->line,
            .is_static = declaration->is_static,
        };
        g_array_append_val(scanner->entries, entry);
    }
    forget_declaration(scanner);
}

static void read_in_braces(Scanner *scanner)
{
    if (*scanner->at == '{')
        scanner->open_braces++;
    else if (*scanner->at == '}')
        scanner->open_braces--;
    scanner->at++;

    if (!scanner->open_braces)
        finish_declaration(scanner);
}

static void read_next(Scanner *scanner)
{
    const char *at = scanner->at;
    bool is_passed_over = scanner->later_arm_depth || scanner->dead_arm_depth;

    if (at[0] == '/' && at[1] == '*') {
        skip_block_comment(scanner);
    } else if (at[0] == '/' && at[1] == '/') {
        advance_to(scanner, strchrnul(at, '\n'));
    } else if (*at == '#') {
        read_directive(scanner);
    } else if (g_ascii_isspace(*at) || is_passed_over) {
        advance_to(scanner, at + 1);
    } else if (*at == '"' || *at == '\'') {
        skip_literal(scanner);
    } else {
        if (scanner->open_braces)
            read_in_braces(scanner);
        else
            read_top_level(scanner);
        scanner->previous = *at;
    }
}

static void entry_clear(void *data)
{
    OutlineEntry *entry = data;
    g_free(entry->name);
}

GArray *outline_functions(const char *text)
{
    GArray *entries = g_array_new(false, false, sizeof(OutlineEntry));
    g_array_set_clear_func(entries, entry_clear);

    g_autoptr(GString) word = g_string_new(NULL);
    Scanner scanner = {.at = text, .line = 1, .word = word, .entries = entries};
    while (*scanner.at)
        read_next(&scanner);

    forget_declaration(&scanner);
    return entries;
}
