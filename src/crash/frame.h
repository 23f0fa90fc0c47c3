/* Parses one line of a sanitizer's stack trace. */
#pragma once

#include "base/error.h"

typedef struct {
    char *function;  /* without parameters; "module+offset" when not symbolized */
    char *file;      /* "" when unknown */
    char *module;    /* the program's or library's path; "" when the line names none */
    guint64 offset;  /* within that */
    unsigned number; /* its position in the stack as that was printed */
    unsigned line;
    unsigned first_line; /* of its function; 0 when unknown */
    bool is_named;
} Frame;

typedef enum {
    FRAME_WITH_ADDRESS,   /* "#1 0x55d1 in name file:line" */
    FRAME_WITHOUT_ADDRESS /* ThreadSanitizer's "#1 name file:line (module+0x1)" */
} FrameStyle;

/* Our symbolizer adds this line after a stack, with a number for each of its first frames. */
#define FIRST_LINES_MARK "(vpfuzz: these functions begin at lines"

/* Finds a frame in `line`, behind whatever a logger put first. `number` is set to the frame's
 * position in the stack. */
bool frame_parse(const char *line, FrameStyle style, unsigned *number, Frame *frame);
/* The frame of a bare "file:line:column", named after that place. */
Frame frame_of_place(const char *place);
void frame_clear(void *frame);
