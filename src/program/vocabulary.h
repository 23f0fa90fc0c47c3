/* What a name says about the code behind it. */
#pragma once

typedef enum {
    TOPIC_READ = 1 << 0,
    TOPIC_WRITE = 1 << 1,
    TOPIC_COPY = 1 << 2,
    TOPIC_SCAN = 1 << 3,
    TOPIC_ALLOCATE = 1 << 4,
    TOPIC_RELEASE = 1 << 5,
    TOPIC_PLATFORM = 1 << 6
} Topic;

/* The topics among the words of a name or path, in snake_case or CamelCase. */
unsigned vocabulary_topics(const char *name);
