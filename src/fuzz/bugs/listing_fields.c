#include "fuzz/bugs/listing_fields.h"

const char *const bug_state_names[N_BUG_STATES + 1] = {
    [BUG_UNFOLLOWED] = "",     [BUG_KNOWN] = "known",   [BUG_OPEN] = "open",
    [BUG_FIXED] = "mended",    [BUG_UNSURE] = "unsure", [BUG_UNCHECKED] = "unchecked",
    [BUG_IGNORED] = "ignored",
};

static json_t *on_base_write(const void *member)
{
    OnBase on_base = *(const OnBase *)member;
    return on_base == ON_BASE_UNKNOWN ? json_null() : json_boolean(on_base == ON_BASE_YES);
}

static void on_base_read(const json_t *value, void *member)
{
    *(OnBase *)member = json_is_true(value) ? ON_BASE_YES : ON_BASE_NO;
}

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
    FIELD_AS("severity", ListedBug, example.severity, .words = severity_names),
    FIELD_AS("access", ListedBug, example.access, .words = access_names, .empty = EMPTY_NULL),
    FIELD_AS("size", ListedBug, example.size),
    FIELD_AS("family", ListedBug, example.family),
    FIELD_AS("helper", ListedBug, example.helper, .empty = EMPTY_LEFT_OUT),
    FIELD_AS("in_harness", ListedBug, example.is_in_harness),
    FIELD_AS("stale", ListedBug, is_stale),
    FIELD(ListedBug, variants),
    FIELD(ListedBug, other_ids, .empty = EMPTY_LEFT_OUT),
    FIELD(ListedBug, first_seen, .empty = EMPTY_NULL),
    FIELD(ListedBug, commit, .empty = EMPTY_NULL),
    FIELD(ListedBug, minimized, .empty = EMPTY_NULL),
    FIELD_BY("on_base", ListedBug, on_base, on_base_write, on_base_read),
    FIELD(ListedBug, reason, .empty = EMPTY_LEFT_OUT),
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
