#include "features/catalogue.h"

#define LINES(flagged_by) .source = FROM_FLAGGED_LINES, .tools = (flagged_by)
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
    {"n_locals", "Local variables", .count = COUNT_LOCALS},
    {"n_local_arrays", "Local arrays", .count = COUNT_LOCAL_ARRAYS},
    {"n_loops", "Loops", .count = COUNT_LOOPS},
    {"n_while_loops", "Loops other than `for`", .count = COUNT_OPEN_LOOPS},
    {"loop_depth", "The deepest nesting of loops", .count = COUNT_LOOP_DEPTH},
    {"nesting", "The deepest nesting of branches and loops", .count = COUNT_NESTING},
    {"n_ifs_without_else", "`if` statements with no `else`", .count = COUNT_IFS_WITHOUT_ELSE},
    {"n_cases", "`case` labels", .count = COUNT_CASES},
    {"n_jumps", "`goto`, `break` and `continue` statements", .count = COUNT_JUMPS},
    {"n_returns", "`return` statements", .count = COUNT_RETURNS},
    {"n_condition_variables", "Distinct variables in conditions",
     .count = COUNT_CONDITION_VARIABLES},
    {"n_argument_variables", "Distinct variables in the arguments of calls",
     .count = COUNT_ARGUMENT_VARIABLES},
    {"n_pointer_arithmetic", "Additions to and subtractions from pointers",
     .count = COUNT_POINTER_ARITHMETIC},
    {"n_dereferences", "Uses of unary `*`", .count = COUNT_DEREFERENCES},
    {"n_subscripts", "Subscripts whose index is no literal", .count = COUNT_SUBSCRIPTS},
    {"n_byte_accesses", "Subscripts and dereferences that yield a byte",
     .count = COUNT_BYTE_ACCESSES},
    {"n_members", "Uses of `.` and `->`", .count = COUNT_MEMBERS},
    {"n_casts", "Explicit casts", .count = COUNT_CASTS},
    {"n_pointer_casts", "Explicit casts to a pointer type", .count = COUNT_POINTER_CASTS},
    {"n_bit_operations", "Shifts and bitwise operations", .count = COUNT_BIT_OPERATIONS},
    {"n_arithmetic", "Integer additions, subtractions, multiplications and divisions",
     .count = COUNT_ARITHMETIC},
    {"n_orderings", "Comparisons with `<`, `<=`, `>` or `>=`", .count = COUNT_ORDERINGS},
    {"n_updates", "Increments, decrements and compound assignments", .count = COUNT_UPDATES},
    {"n_member_writes", "Assignments to members", .count = COUNT_MEMBER_WRITES},
    {"n_float_operations", "Operations on floating-point values", .count = COUNT_FLOATS},
    {"n_character_literals", "Character literals", .count = COUNT_CHARACTERS},
    {"n_string_literals", "String literals", .count = COUNT_STRINGS},
    {"n_copy_calls", "Calls of functions named like `memcpy`, `memset` or `strcpy`",
     .count = COUNT_COPY_CALLS},
    {"n_scan_calls", "Calls of functions named like `strlen`, `strchr` or `memcmp`",
     .count = COUNT_SCAN_CALLS},
    {"n_allocations", "Calls of functions named like `malloc` or `new`",
     .count = COUNT_ALLOCATIONS},
    {"n_releases", "Calls of functions named like `free` or `destroy`", .count = COUNT_RELEASES},
    {"n_read_calls", "Calls of functions named like `read`, `parse` or `decode`",
     .count = COUNT_READ_CALLS},
    {"n_indirect_calls", "Calls through pointers", .count = COUNT_INDIRECT_CALLS},
    {"n_parameter_indices", "Indices and pointer offsets that data from a parameter flows into",
     .count = COUNT_PARAMETER_INDICES},
    {"n_parameter_sizes", "Sizes of copies and allocations that data from a parameter flows into",
     .count = COUNT_PARAMETER_SIZES},
    {"n_loaded_indices",
     "Indices, offsets and sizes that a byte from memory or a call's result flows into",
     .count = COUNT_LOADED_INDICES},
    {"is_static", "1 for a function with internal linkage", .count = COUNT_IS_STATIC},
};

const size_t n_features = G_N_ELEMENTS(feature_catalogue);

const Feature *feature_named(const char *name)
{
    for (size_t i = 0; i < n_features; i++)
        if (g_str_equal(feature_catalogue[i].name, name))
            return &feature_catalogue[i];
    return NULL;
}
