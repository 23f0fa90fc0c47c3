#include "fuzz/bugs/listing_fields.h"

const char *const bug_state_names[N_BUG_STATES + 1] = {
    [BUG_UNFOLLOWED] = "",  [BUG_KNOWN] = "known",   [BUG_OPEN] = "open",
    [BUG_FIXED] = "mended", [BUG_UNSURE] = "unsure", [BUG_UNCHECKED] = "unchecked",
};

const Field listed_bug_fields[] = {
    FIELD(ListedBug, id),
    FIELD_AS("kind", ListedBug, example.kind),
    FIELD_AS("function", ListedBug, example.function),
    FIELD_AS("file", ListedBug, example.file),
    FIELD_AS("line", ListedBug, example.line),
    FIELD_AS("new", ListedBug, is_new),
    FIELD_AS("crashes", ListedBug, example.crashes),
    FIELD_AS("report", ListedBug, example.report),
    FIELD_AS("input", ListedBug, example.input, .empty = EMPTY_NULL),
    FIELD_AS("repeats", ListedBug, example.repeat, .words = repeat_names),
    FIELD_AS("command", ListedBug, example.command, .empty = EMPTY_NULL),
    FIELD(ListedBug, state, .words = bug_state_names, .empty = EMPTY_LEFT_OUT),
    FIELD_AS("target", ListedBug, example.target, .empty = EMPTY_LEFT_OUT),
    FIELD(ListedBug, targets, .empty = EMPTY_LEFT_OUT),
    FIELDS_END,
};

const Field listed_input_fields[] = {
    FIELD(Testcase, target, .empty = EMPTY_LEFT_OUT),
    FIELD(Testcase, input, .empty = EMPTY_NULL),
    FIELD(Testcase, report, .empty = EMPTY_LEFT_OUT),
    FIELD_AS("repeats", Testcase, repeat, .words = repeat_names),
    FIELD(Testcase, command, .empty = EMPTY_NULL),
    FIELDS_END,
};

const Field listing_fields[] = {
    FIELD_AS("crashes", Listing, found.crashes),
    FIELD_AS("timeouts", Listing, found.timeouts),
    FIELD_AS("ooms", Listing, found.ooms),
    FIELD(Listing, bugs),
    FIELD_AS("new_bugs", Listing, found.new_bugs),
    FIELD(Listing, bug_list, LISTED_BUGS),
    FIELD(Listing, pending),
    FIELD(Listing, unclaimed),
    FIELD(Listing, unexplained),
    FIELD(Listing, unexplained_list, LISTED_INPUTS),
    FIELD(Listing, timeout_list, LISTED_INPUTS),
    FIELD(Listing, oom_list, LISTED_INPUTS),
    FIELDS_END,
};
