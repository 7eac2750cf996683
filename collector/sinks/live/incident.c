/* In words, what a job's queues are stuck in, or were running at a fault. */
#include "collector/sinks/live/incident.h"

#include "collector/sites/sites.h"
#include "model/cell.h"
#include "spool/settings.h"
#include "spool/system.h"
#include "text/escape.h"

#include <inttypes.h>

enum { NAME_WIDTH = 200 };

struct page {
    FILE *file;
    const struct range_finder *finder;
    int64_t now_ns;
    struct view_queues queues;
};

const char *incident_name_process(const struct view_process *process, char room[48])
{
    const struct spool_header *header = process->header;
    const int size = header->rank >= 0 ? snprintf(room, 48, "rank %d, ", header->rank) : 0;
    snprintf(room + size, 48 - (size_t)size, "process %d", header->pid);
    return room;
}

static void print_name(const struct page *page, const char *before, const struct view_queue *queue,
                       uint64_t symbol)
{
    const char *name = view_kernel_name(queue->view, symbol);
    int size = (int)strnlen(name, NAME_WIDTH);
    while ((name[size] & 0xc0) == 0x80)
        size--;
    fprintf(page->file, "%s%.*s%s", before, size, name, name[size] ? "..." : "");
}

static void print_duration(const struct page *page, const char *before, int64_t ns)
{
    rtl_cell_buffer text;
    fprintf(page->file, "%s%s", before, rtl_format_duration((double)RTL_MAX(ns, 0), text));
}

static void print_origin(const struct page *page, const struct view_queue *queue)
{
    const struct view_kernel *kernel = &queue->flights[0];
    const char *thread = names_find(&queue->view->names, NAME_OF_THREAD(kernel->tid));
    char *range = kernel->range ? view_range_text(queue->process, kernel->range) : NULL;
    if (!range && kernel->range && page->finder)
        range = page->finder->find(page->finder->context, kernel->range);
    fprintf(page->file, "    launched by thread %d", kernel->tid);
    if (thread)
        fprintf(page->file, " (%s)", thread);
    if (range) {
        range[strnlen(range, NAME_WIDTH)] = '\0';
        fputs(", in range ", page->file);
        rtl_print_text(page->file, range);
    }
    fputc('\n', page->file);
    free(range);
    names_print_stack(&queue->view->names,
                      sites_key(queue->process->header->process_id, kernel->site),
                      "    from:     ", page->file);
}

static void print_queue(const struct page *page, const struct view_queue *queue)
{
    char process[48];
    fprintf(page->file, "  %s, GPU %d, queue %d: ", incident_name_process(queue->process, process),
            queue->gpu, queue->queue);
    if (queue->in_flight) {
        print_name(page, "", queue, queue->flights[0].symbol);
        print_duration(page, " has been in flight for ", page->now_ns - queue->since_ns);
        fputc('\n', page->file);
        print_origin(page, queue);
    } else {
        fputs("nothing in flight\n", page->file);
    }
    for (size_t i = 0; i < queue->finished_count; i++) {
        print_name(page, i ? "              " : "    finished: ", queue, queue->finished[i].symbol);
        print_duration(page, ", ", page->now_ns - queue->finished[i].end_ns);
        fputs(" earlier\n", page->file);
    }
    for (size_t i = 1; i < RTL_MIN(queue->in_flight, RTL_COUNT(queue->flights)); i++) {
        print_name(page, i > 1 ? "              " : "    behind:   ", queue,
                   queue->flights[i].symbol);
        fputc('\n', page->file);
    }
    if (queue->in_flight > RTL_COUNT(queue->flights))
        fprintf(page->file, "              and %zu more\n",
                queue->in_flight - RTL_COUNT(queue->flights));
}

static void print_blind_spots(const struct page *page, const struct view_process *process)
{
    const _Atomic uint64_t *lost = process->header->lost[SPOOL_KERNEL];
    const int64_t silence_ns = page->now_ns - process->header->alive_ns;
    char name[48];
    if (lost[SPOOL_LOST_OWN_SIGNAL])
        fprintf(page->file, "  %s is in %s mode, which does not see every kernel; -m full does\n",
                incident_name_process(process, name), spool_mode_name(process->header->mode));
    if (process->lives && silence_ns > 2 * SPOOL_SECOND) {
        fprintf(page->file, "  %s", incident_name_process(process, name));
        print_duration(page, " has not run for ", silence_ns);
        fputs(", so its kernels may have finished unseen\n", page->file);
    }
}

/* A rank's processes go together; a process with no rank stands alone. */
static int64_t member_of(const struct view_queue *queue)
{
    const struct spool_header *header = queue->process->header;
    return header->rank >= 0 ? header->rank : (int64_t)INT32_MAX + header->pid;
}

static int by_member(const void *left, const void *right)
{
    const struct view_queue *a = left, *b = right;
    return member_of(a) != member_of(b) ? RTL_ORDER(member_of(a), member_of(b))
           : a->gpu != b->gpu           ? RTL_ORDER(a->gpu, b->gpu)
                                        : RTL_ORDER(a->queue, b->queue);
}

void incident_print_flights(FILE *file, const struct view *view, const struct range_finder *finder)
{
    struct page page = {file, finder, .now_ns = spool_now()};
    size_t kept = 0, printed = 0;
    view_add_queues(view, &page.queues);
    for (size_t i = 0; i < page.queues.count; i++)
        if (page.queues.items[i].process->lives)
            page.queues.items[kept++] = page.queues.items[i];
    page.queues.count = kept;
    RTL_SORT(&page.queues, by_member);
    for (size_t i = 0; i < page.queues.count; i++) {
        if (!page.queues.items[i].in_flight)
            continue;
        fputs(printed++ ? "" : "In flight:\n", file);
        print_queue(&page, &page.queues.items[i]);
    }
    fputs(printed ? "" : "No recorded kernel is in flight.\n", file);
    for (size_t i = 0; i < view->processes.count; i++)
        if (view->processes.items[i].lives)
            print_blind_spots(&page, &view->processes.items[i]);
    free(page.queues.items);
}

static void print_reasons(FILE *file, uint32_t mask)
{
    static const char *const reasons[32] = {"page not present",
                                            "write to a read-only page",
                                            "execution of a page that forbids it",
                                            "page that only the host may use",
                                            "DRAM ECC failure",
                                            "the address is imprecise",
                                            "SRAM ECC failure",
                                            [31] = "the GPU hung"};
    const char *separator = ": ";
    for (int bit = 0; bit < 32; bit++)
        if (mask >> bit & 1 && reasons[bit]) {
            fprintf(file, "%s%s", separator, reasons[bit]);
            separator = ", ";
        }
}

static void print_nearest(FILE *file, const struct spool_header *header)
{
    const struct spool_fault *fault = &header->fault;
    const uint64_t offset = fault->address - fault->nearest;
    const bool is_before = fault->address < fault->nearest,
               is_inside = !is_before && offset < fault->nearest_bytes;
    if (!fault->nearest) {
        fputs(header->domains & SPOOL_ALLOCATION
                  ? ""
                  : "  --memory-allocation-trace would name the nearest allocation\n",
              file);
        return;
    }
    fprintf(file,
            "  the address is %" PRIu64 " bytes %s the %" PRIu64 " allocated at 0x%" PRIx64
            ", which %s\n",
            is_before   ? -offset
            : is_inside ? offset
                        : offset - fault->nearest_bytes,
            is_before   ? "before"
            : is_inside ? "into"
                        : "past the end of",
            fault->nearest_bytes, fault->nearest,
            fault->nearest_was_freed ? "had been freed" : "were in use");
}

void incident_print_fault(FILE *file, const struct view *view, const struct view_process *process,
                          const struct range_finder *finder)
{
    const struct spool_fault *fault = &process->header->fault;
    struct page page = {file, finder, .now_ns = RTL_MAX(fault->time_ns, 0)};
    char name[48], cause[sizeof fault->queue_error + 1] = "";
    memcpy(cause, fault->queue_error, sizeof fault->queue_error);
    fprintf(file, "%s in %s", *cause ? "GPU queue error" : "GPU memory fault",
            incident_name_process(process, name));
    if (fault->gpu >= 0)
        fprintf(file, ", on GPU %d", fault->gpu);
    if (*cause) {
        fputs(": ", file);
        rtl_print_line(file, cause);
    } else {
        fprintf(file, ", at address 0x%" PRIx64, fault->address);
        print_reasons(file, fault->reasons);
        fputc('\n', file);
        print_nearest(file, process->header);
    }
    view_add_queues(view, &page.queues);
    for (size_t i = 0; i < page.queues.count; i++) {
        const struct view_queue *queue = &page.queues.items[i];
        if (queue->process == process &&
            (queue->in_flight || fault->gpu < 0 || queue->gpu == fault->gpu))
            print_queue(&page, queue);
    }
    print_blind_spots(&page, process);
    free(page.queues.items);
}
