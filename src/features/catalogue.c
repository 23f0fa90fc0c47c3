#include "features/catalogue.h"

#define CONTEXT(name) .source = FROM_CONTEXT, .context = CONTEXT_##name
#define LINES(flagged_by) .source = FROM_FLAGGED_LINES, .tools = (flagged_by)
#define ADDED(...) __VA_ARGS__, .is_added = true
#define FOR_REASONS(what) ADDED(.count = COUNT_##what), .is_for_reasons = true
#define PER_LOC(base, ...)                                                                         \
    {                                                                                              \
        base "_loc", "`" base "` divided by `loc`", __VA_ARGS__, .per_loc = true                   \
    }

const Feature feature_catalogue[] = {
    {"loc", "Lines that produce code", .count = COUNT_LOC},
    {"ccn", "McCabe's cyclomatic complexity, after preprocessing", .count = COUNT_CCN},
    {"n_in_calls", "Distinct direct callers", .source = FROM_CALLERS},
    {"n_out_calls", "Distinct direct callees, libc included", .count = COUNT_OUT_CALLS},
    PER_LOC("ccn", .count = COUNT_CCN),
    PER_LOC("n_in_calls", .source = FROM_CALLERS),
    PER_LOC("n_out_calls", .count = COUNT_OUT_CALLS),
    {"n_flf_lines", "Lines that Flawfinder flags", LINES("flawfinder")},
    {"n_cpc_lines", "Lines that Cppcheck flags", LINES("cppcheck")},
    {"n_ifr_lines", "Lines that Infer flags", LINES("infer")},
    {"n_cql_lines", "Lines that CodeQL flags", LINES("codeql")},
    {"n_cch_lines", "Lines that CodeChecker flags, or Clang when CodeChecker did not run",
     LINES("codechecker")},
    {"n_asn_lines", "Lines with a memory access that AddressSanitizer would check", LINES("asan")},
    PER_LOC("n_flf_lines", LINES("flawfinder")),
    PER_LOC("n_cpc_lines", LINES("cppcheck")),
    PER_LOC("n_ifr_lines", LINES("infer")),
    PER_LOC("n_cql_lines", LINES("codeql")),
    PER_LOC("n_cch_lines", LINES("codechecker")),
    PER_LOC("n_asn_lines", LINES("asan")),
    {"n_sca_tools", "How many of the five analyzers flag a line", FROM_FLAGGING_TOOLS,
     .tools = PAPER_ANALYZERS},
    {"n_all_tools", "`n_sca_tools`, with AddressSanitizer as a sixth", FROM_FLAGGING_TOOLS,
     .tools = PAPER_ANALYZERS " asan"},
    {"n_sca_lines", "Distinct lines that any of the five analyzers flags", LINES(PAPER_ANALYZERS)},
    {"n_all_lines", "`n_sca_lines`, with AddressSanitizer's lines", LINES(PAPER_ANALYZERS " asan")},
    PER_LOC("n_sca_lines", LINES(PAPER_ANALYZERS)),
    PER_LOC("n_all_lines", LINES(PAPER_ANALYZERS " asan")),

    {"reachable", "1 when an entry leads here through calls, taken addresses or tables",
     .source = FROM_REACHABLE},
    {"call_depth", "The fewest such steps from an entry; empty when there is no path",
     .source = FROM_DEPTH},

    {"n_parameters", "Parameters", .count = COUNT_PARAMETERS},
    {"n_pointer_parameters", "Parameters that are pointers", .count = COUNT_POINTER_PARAMETERS},
    {"n_byte_parameters", "Parameters that point to bytes or to void",
     .count = COUNT_BYTE_PARAMETERS},
    {"n_integer_parameters", "Parameters that are integers", .count = COUNT_INTEGER_PARAMETERS},
    {"n_loops", "Loops", .count = COUNT_LOOPS},
    {"loop_depth", "The deepest nesting of loops", .count = COUNT_LOOP_DEPTH},
    {"nesting", "The deepest nesting of branches and loops", .count = COUNT_NESTING},
    {"n_condition_variables", "Distinct variables in conditions",
     .count = COUNT_CONDITION_VARIABLES},
    {"n_argument_variables", "Distinct variables in the arguments of calls",
     .count = COUNT_ARGUMENT_VARIABLES},
    {"n_orderings", "Comparisons with `<`, `<=`, `>` or `>=`", .count = COUNT_ORDERINGS},
    {"n_string_literals", "String literals", .count = COUNT_STRINGS},

    {"address_taken", "1 when code or a table takes its address", CONTEXT(ADDRESS_TAKEN)},
    {"n_ancestors",
     "Functions and tables that lead here in up to 14 steps, itself included; an estimate, off by "
     "about 20%",
     CONTEXT(ANCESTORS)},
    {"harness_flow",
     "The logarithm of how often a random walk from a harness or `--entry` passes here; empty "
     "without either",
     CONTEXT(HARNESS_FLOW)},
    {"reader_flow",
     "How often walks from functions named like `read`, `parse` or `decode` pass here",
     CONTEXT(READER_FLOW)},
    {"writer_flow", "The same from functions named like `write`, `print` or `encode`",
     CONTEXT(WRITER_FLOW)},
    {"code_flow", "The same from all functions, each weighted by its `loc`", CONTEXT(CODE_FLOW)},
    {"readers_below", "The share of walks from here that end in a function named like `read`",
     CONTEXT(READERS_BELOW)},
    {"strings_below", "The mean logarithm of `n_string_literals` where those walks end",
     CONTEXT(STRINGS_BELOW)},
    {"file_orderings", "The mean logarithm of `n_orderings` in its file", CONTEXT(FILE_ORDERINGS)},
    {"file_readers", "The share of its file's functions that are named like `read`",
     CONTEXT(FILE_READERS)},
    {"file_calling_files", "The mean number of files that call a function of its file",
     CONTEXT(FILE_CALLING_FILES)},
    {"writer_path", "1 when its path has a word such as `write` or `encoder`",
     CONTEXT(WRITER_PATH)},
    {"platform_path", "1 when its path has a word such as `win32`, `arm` or `tools`",
     CONTEXT(PLATFORM_PATH)},

    {"n_indirect_calls", "Calls through pointers", ADDED(.count = COUNT_INDIRECT_CALLS)},
    {"recursive", "1 when calls, taken addresses or tables lead from it back to it",
     ADDED(CONTEXT(RECURSIVE))},
    {"callee_pointer_steps", "The mean logarithm of `n_pointer_steps` in the functions it leads to",
     ADDED(CONTEXT(CALLEE_POINTER_STEPS))},
    {"caller_strings", "The mean logarithm of `n_string_literals` in those that lead to it",
     ADDED(CONTEXT(CALLER_STRINGS))},
    {"folder_reader_flow", "The mean logarithm of `reader_flow` in its folder",
     ADDED(CONTEXT(FOLDER_READER_FLOW))},

    {"n_copies", "Calls of `memcpy`, `strcpy`, `sprintf` and the like", FOR_REASONS(COPIES)},
    {"n_loop_copies", "Such calls inside loops, and assignments there of one element to another",
     FOR_REASONS(LOOP_COPIES)},
    {"n_loop_stores", "Assignments inside loops to an element whose place is computed",
     FOR_REASONS(LOOP_STORES)},
    {"n_indexings", "Subscripts that are not constant", FOR_REASONS(INDEXINGS)},
    {"n_byte_accesses", "Subscripts and dereferences that give a `char`",
     FOR_REASONS(BYTE_ACCESSES)},
    {"n_pointer_steps", "Additions to pointers and subtractions from them",
     FOR_REASONS(POINTER_STEPS)},
    {"n_allocations", "Calls of functions named like `malloc` or `strdup`",
     FOR_REASONS(ALLOCATIONS)},
    {"n_frees", "Calls of functions whose name ends in `free`", FOR_REASONS(FREES)},
    {"n_divisions", "Divisions and remainders by what is not constant", FOR_REASONS(DIVISIONS)},
};

const size_t n_features = G_N_ELEMENTS(feature_catalogue);

const Feature *feature_named(const char *name)
{
    for (size_t i = 0; i < n_features; i++)
        if (g_str_equal(feature_catalogue[i].name, name))
            return &feature_catalogue[i];
    return NULL;
}

bool feature_needs_analyzer(const Feature *feature)
{
    return feature->tools && !g_str_equal(feature->tools, "asan");
}

bool feature_is_added(const char *name)
{
    const Feature *feature = feature_named(name);
    return feature && feature->is_added;
}
