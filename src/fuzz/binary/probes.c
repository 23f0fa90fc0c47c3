#include "fuzz/binary/probes.h"

#include "fuzz/binary/elf_file.h"
#include "fuzz/runtime/layout.h"

bool binary_has_runtime(const char *path)
{
    return elf_file_has_section(path, RUNTIME_SECTION);
}

/* Walks the section's modules, one for each compiled file, as runtime/layout.h lays them out.
 * The graphs borrow from `section`. False when it is damaged. */
static bool read_modules(const char *section, size_t size, CoverageMap *coverage_map,
                         GPtrArray *graphs)
{
    size_t offset = 0;

    while (offset + sizeof(ModuleHeader) <= size) {
        const ModuleHeader *header = (const ModuleHeader *)(section + offset);
        size_t list_offset = offset + sizeof *header;
        size_t graph_offset = list_offset + padded(header->list_bytes);
        offset = graph_offset + padded(header->graph_bytes);
        if (header->magic != LAYOUT_MAGIC || offset > size)
            return false;

        GPtrArray *probes =
            coverage_map_add_list(coverage_map, section + list_offset, header->list_bytes);
        g_ptr_array_unref(probes);

        GVariant *graph =
            g_variant_new_from_data(G_VARIANT_TYPE(GRAPH_VARIANT), section + graph_offset,
                                    header->graph_bytes, false, NULL, NULL);
        g_ptr_array_add(graphs, g_variant_ref_sink(graph));
    }
    return true;
}

bool binary_read_probes(const char *path, CoverageMap *coverage_map, FlowGraph **graph,
                        GError **error)
{
    g_autoptr(GBytes) section = elf_file_section(path, MODULE_SECTION);
    if (!section && !g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s: No such file or directory", path);
    if (!section)
        return fail(error, "%s: has no probes; build it with CC=\"vpfuzz cc COMPILER\"", path);

    /* It is copied, since in a damaged file the section need not be aligned. */
    size_t size;
    const void *mapped = g_bytes_get_data(section, &size);
    g_autofree char *aligned = g_memdup2(mapped, size);

    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    if (!read_modules(aligned, size, coverage_map, graphs))
        return fail(error,
                    "%s: its probes are damaged, or of another version of vpfuzz; build it again",
                    path);
    if (!graph)
        return true;

    *graph = flow_graph_link(graphs);
    if (!*graph)
        return fail(error, "%s: its control-flow graph is damaged; build it again", path);
    return true;
}
