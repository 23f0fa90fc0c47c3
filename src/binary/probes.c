#include "binary/probes.h"

#include "binary/elf_file.h"
#include "runtime/layout.h"

bool binary_has_runtime(const char *path)
{
    return elf_file_has_section(path, RUNTIME_SECTION);
}

bool binary_read(const char *path, CoverageMap *coverage_map, FlowGraph **graph, GError **error)
{
    g_autoptr(GBytes) section = elf_file_section(path, MODULE_SECTION);
    if (!section)
        return fail(error, "%s: %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS)
                        ? "has no probes; build it with CC=\"vpfuzz cc COMPILER\""
                        : "No such file or directory");
    size_t size;
    const void *mapped = g_bytes_get_data(section, &size);
    /* In a damaged file the section need not be aligned. */
    g_autofree char *start = g_memdup2(mapped, size);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (size_t at = 0; at + sizeof(ModuleHeader) <= size;) {
        const ModuleHeader *header = (const ModuleHeader *)(start + at);
        at += sizeof *header + padded(header->list_bytes) + padded(header->graph_bytes);
        if (header->magic != LAYOUT_MAGIC || at > size)
            return fail(
                error,
                "%s: its probes are damaged, or of another version of vpfuzz; build it again",
                path);
        g_ptr_array_unref(coverage_map_add_list(coverage_map, header + 1, header->list_bytes));
        const char *part = start + at - padded(header->graph_bytes);
        g_ptr_array_add(parts, g_variant_ref_sink(g_variant_new_from_data(
                                   G_VARIANT_TYPE(GRAPH_VARIANT), part, header->graph_bytes, false,
                                   NULL, NULL)));
    }
    return !graph || (*graph = flow_graph_link(parts)) ||
           fail(error, "%s: its control-flow graph is damaged; build it again", path);
}
