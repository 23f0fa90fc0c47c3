#include "predict/source/file_kind.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

static const char *extension(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

bool file_is_source(const char *path)
{
    return text_is_one_of(extension(path), "c cc cpp cxx c++ C");
}

bool file_is_header(const char *path)
{
    return text_is_one_of(extension(path), "h hh hpp hxx");
}

bool file_is_code(const char *path)
{
    return file_is_source(path) || file_is_header(path);
}

bool file_is_cpp(const char *path)
{
    return text_is_one_of(extension(path), "cc cpp cxx c++ C hh hpp hxx");
}
